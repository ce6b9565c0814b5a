/* NVIDIA's figures. NVML is opened in a child, since its calls hang when the driver does. */
#pragma once

#include "base/child.h"

typedef struct {
    pid_t pid;
    double memory_bytes, utilisation; /* each NAN if it was not given */
} NvmlProcess;

/* One look at one card. Figures that the card does not give are NAN. */
typedef struct {
    unsigned index;
    char pci[16], name[96];
    double taken_at, utilisation, watts, joules;
    double free_share; /* of its memory; 0 if it takes one process at a time */
    unsigned process_count;
    NvmlProcess processes[48];
} NvmlReading;

typedef LIST(NvmlReading) NvmlReadings;

/* It reads every card at once, then once a second, and once more when it is stopped. */
Child nvml_start(void);
/* The readings that have come since the last call. */
NvmlReadings nvml_take(Arena *arena, const Child *sampler);
NvmlReadings nvml_stop(Arena *arena, Child *sampler, double patience_seconds);
