/* Lists the host's GPUs, with the number that each API gives them. */
#pragma once

#include "driver/choice.h"
#include "driver/survey.h"

/* A number that does not apply is -1, and an unknown text is "". */
typedef struct {
    const char *name, *pci;
    const char *type; /* This is BOINC's name for the vendor. */
    long boinc_number, cuda_number, opencl_index, nvml_index;
    const char *opencl_platform, *driver_version;
} Gpu;

typedef struct {
    LIST(Gpu) gpus;
    Words opencl_processors; /* These are the devices that --cpu-as-gpu can use. */
    Drivers drivers;
} Inventory;

/* The drivers are asked with the user's variables, because some, such as CUDA_VISIBLE_DEVICES,
 * change the numbers. Of OpenCL's drivers, only the chosen ones are asked unless `choice` is NULL.
 */
Inventory gpu_inventory(Arena *arena, const DriverUser *user, const OpenclChoice *choice);
