/* The host's GPUs, seen from outside. No GPU library is linked: NVML is opened when needed. */
#pragma once

#include <stdbool.h>

/* BOINC's name for the most capable vendor present, or NULL. */
const char *host_gpu_type(void);
/* The busiest card's utilisation, from 0 to 1, or NAN if no card tells. */
double gpu_utilisation(void);
bool is_gpu_driver(const char *module_name);
