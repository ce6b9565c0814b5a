/* The parts of the CUDA driver's interface that we use are declared here, so that the build needs
 * no CUDA Toolkit. tests/e2e/test_cuda_declarations.py compares them with NVIDIA's header. */
#pragma once

#include "cuda_image/driver_constants.h"
#include "cuda_image/driver_errors.h"
#include "cuda_image/driver_functions.h"
#include "cuda_image/driver_types.h"

#define CUDA_LIBRARY "libcuda.so.1"

/* A function that the driver lacks is NULL. */
typedef struct {
#define CUDA_FUNCTION_POINTER(name, ...) CUresult (*name)(__VA_ARGS__);
    CUDA_FUNCTIONS(CUDA_FUNCTION_POINTER)
} CudaDriver;

/* `library` comes from dlopen. */
void cuda_driver_find(void *library, CudaDriver *driver);
