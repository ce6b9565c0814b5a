#include "cuda_image/driver_errors.h"

#include <stdio.h>

const char *cuda_error_name(int status)
{
#define NAME_CASE(name, number)                                                                    \
    case number:                                                                                   \
        return "CUDA_ERROR_" #name;
    switch (status) {
        CUDA_ERRORS(NAME_CASE)
    case CUDA_SUCCESS:
        return "CUDA_SUCCESS";
    default:
        return NULL;
    }
}

CudaErrorText cuda_error_text(int status)
{
    CudaErrorText result;
    const char *name = cuda_error_name(status);
    if (name)
        snprintf(result.text, sizeof result.text, "%s (%d)", name, status);
    else
        snprintf(result.text, sizeof result.text, "error %d", status);
    return result;
}

bool cuda_error_is_sticky(int status)
{
    switch (status) {
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
        return true;
    default:
        return false;
    }
}
