/* Keeps each kernel's name and what its arguments were set to, and describes its failed calls. */
#pragma once

#include "probe/opencl/probe.h"

typedef struct {
    cl_kernel kernel;
    cl_uint dimensions;
    Sizes global, local;
} Launch;

typedef struct {
    CounterId name;
    uint64_t shape; /* This is equal for launches whose sizes and arguments are alike. */
} LaunchKind;

LaunchKind kind_of_launch(Launch launch);
void record_refused_launch(const char *function, Launch launch, cl_int status);
