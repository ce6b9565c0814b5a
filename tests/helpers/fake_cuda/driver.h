/* This fake CUDA driver lets the tests run the CUDA probe without a GPU. It runs no kernel: it
 * only works out when each piece of work would start and end on a GPU with one stream.
 *
 * The functions have NVIDIA's names. Only those that the probe calls, or whose arguments it
 * changes, also have NVIDIA's arguments. Nothing in this folder may include the probe's headers,
 * because a mistake in those would then be in the fakes too, and no test could find it. */
#pragma once

#include "nvidia.h"

#include <stdbool.h>

typedef struct {
    uint32_t domain, id;
    const char *name;
    void *arguments;
    const char *kernel;
    int status;
    bool entry_was_reported;
    uint32_t correlation;
    uint64_t correlation_data;
} ApiCall;

/* This describes a kernel, a copy or a fill. Its times are nanoseconds of the time of day. */
typedef struct {
    uint32_t kind, correlation;
    const char *kernel;
    uint8_t direction;
    uint64_t bytes, start, end;
} GpuWork;

/* The fake CUPTI sets these two in order to be told of calls and of work. */
extern void (*fake_on_call)(ApiCall *call, bool is_exit);
extern void (*fake_on_work)(const GpuWork *work);

uint64_t fake_time_of_day(void);
void fake_enter(ApiCall *call);
void fake_leave(ApiCall *call);

/* Declares `call`, reports its entry, and reports its exit when the enclosing block ends. */
#define API_CALL(api, function, ...)                                                               \
    __attribute__((cleanup(fake_leave)))                                                           \
    ApiCall call = {api, ID_##function, #function, __VA_ARGS__};                                   \
    fake_enter(&call)

int cuInit(void);
int cuDriverGetVersion(int *version);
int cuGetErrorName(int status, const char **name);
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active);
int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags);
void cuDevicePrimaryCtxRetain(void **context, int device);
void cuCtxCreate_v2(void **context, unsigned flags, int device);
void cuCtxCreate_v3(void **context, void *affinities, int count, unsigned flags, int device);
void cuCtxCreate_v4(void **context, void *parameters, unsigned flags, int device);
void cuCtxSetFlags(unsigned flags);
void cuEventCreate(void **event, unsigned flags);
void cuModuleLoadData(void);
int cuMemAlloc_v2(uint64_t bytes);
void cuMemcpyHtoD_v2(uint64_t bytes);
void cuMemcpyDtoH_v2(uint64_t bytes);
void cuMemcpyDtoD_v2(uint64_t bytes);
void cuMemsetD8_v2(uint64_t bytes);
/* A launch of no nanoseconds is refused. */
int cuLaunchKernel(const char *kernel, uint64_t nanoseconds);
void cuStreamBeginCapture_v2(void);
void cuStreamEndCapture(void);
void cuGraphLaunch(void);
int cuStreamQuery(void);
void cuCtxSynchronize(void);
void cuEventSynchronize(void);
