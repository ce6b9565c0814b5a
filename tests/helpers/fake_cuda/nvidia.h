/* The fakes use these numbers and structures of NVIDIA's interface. A structure names only the
 * fields that the fake CUPTI fills in. layout.c compares all this with NVIDIA's own headers. */
#pragma once

#include <stdint.h>

/* These are the calls that are reported to CUPTI, with the numbers that CUPTI gives them. */
#define DRIVER_CALLS(X)                                                                            \
    X(cuCtxSynchronize, 17), X(cuModuleLoadData, 19), X(cuEventCreate, 118),                       \
        X(cuEventSynchronize, 121), X(cuStreamQuery, 125), X(cuCtxCreate_v2, 235),                 \
        X(cuMemAlloc_v2, 243), X(cuMemsetD8_v2, 249), X(cuMemcpyHtoD_v2, 276),                     \
        X(cuMemcpyDtoH_v2, 278), X(cuMemcpyDtoD_v2, 280), X(cuLaunchKernel, 307),                  \
        X(cuDevicePrimaryCtxRetain, 386), X(cuStreamEndCapture, 497), X(cuGraphLaunch, 514),       \
        X(cuStreamBeginCapture_v2, 539), X(cuDevicePrimaryCtxSetFlags_v2, 546),                    \
        X(cuCtxCreate_v3, 645), X(cuCtxSetFlags, 705), X(cuCtxCreate_v4, 757)
#define RUNTIME_CALLS(X)                                                                           \
    X(cudaGetLastError, 10, _v3020), X(cudaMalloc, 20, _v3020), X(cudaMemcpy, 31, _v3020),         \
        X(cudaStreamQuery, 132, _v3020), X(cudaDeviceSynchronize, 165, _v3020),                    \
        X(cudaLaunchKernel, 211, _v7000)
#define DRIVER_ID(name, number) ID_##name = number
#define RUNTIME_ID(name, number, version) ID_##name = number
enum { DRIVER_CALLS(DRIVER_ID), RUNTIME_CALLS(RUNTIME_ID) };

enum { DRIVER_API = 1, RUNTIME_API = 2, RESOURCE = 3, INIT_FINISHED = 5 };
enum { MEMCPY = 1, MEMSET = 2, CONCURRENT_KERNEL = 10 };
enum { HTOD = 1, DTOH = 2, DTOD = 8 };
enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, STUB_LIBRARY = 34, NOT_READY = 600 };
enum { SCHED_SPIN = 1, SCHED_BLOCKING_SYNC = 4, SCHED_MASK = 7, MAP_HOST = 8, BLOCKING_EVENT = 1 };
enum { FLAG_FLUSH_FORCED = 1 };
enum { INVALID_PARAMETER = 1, NO_MORE_RECORDS = 12, NOT_COMPATIBLE = 14, OTHER_SUBSCRIBER = 39 };

typedef struct {
    uint32_t callbackSite;
    const char *functionName;
    void *functionParams, *functionReturnValue;
    const char *symbolName;
    char context[12];
    uint64_t *correlationData;
    uint32_t correlationId;
} CallbackData;

/* The driver's launch call and the runtime's both begin with these. */
typedef struct {
    const void *f;
    uint32_t grid[3], block[3];
} LaunchParameters;

typedef struct {
    uint32_t kind;
    char configuration[12];
    uint64_t start, end;
    char completion_and_device[16];
    uint32_t streamId;
    char shape[40];
    uint32_t correlationId;
    char grid[8];
    const char *name;
    char rest[96];
} KernelRecord;

/* The fake uses this for a fill too, whose fields lie in the same places. */
typedef struct {
    uint32_t kind;
    uint8_t copyKind;
    uint64_t bytes, start, end;
    char device[8];
    uint32_t streamId, correlationId;
    char rest[40];
} CopyRecord;
