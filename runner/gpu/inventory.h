/* The host's GPUs, with the number that each API gives them. The drivers are asked in children. */
#pragma once

#include "base/text.h"

/* A number that does not apply is -1, and an unknown text is "". */
typedef struct {
    const char *name, *pci;
    const char *type; /* BOINC's */
    long boinc_number, cuda_number, opencl_index, nvml_index;
    const char *opencl_platform;
} Gpu;

typedef struct {
    LIST(Gpu) gpus;
    Words opencl_processors; /* which --cpu-as-gpu can use */
} Inventory;

/* `variables` are NAME=VALUE, since variables such as CUDA_VISIBLE_DEVICES change the numbers. */
Inventory gpu_inventory(Arena *arena, Words variables);
