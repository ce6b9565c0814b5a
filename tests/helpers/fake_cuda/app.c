/* This file carries out misbehave's GPU actions on the fake driver. It also fakes the CUDA runtime,
 * whose calls CUPTI reports around the driver calls that they make. A short kernel takes 2
 * microseconds, and a long one takes a nanosecond for each round. */
#include "device/device.h"
#include "driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RUNTIME_CALL(...) API_CALL(RUNTIME_API, __VA_ARGS__)

enum { OLD_MISSING_CONFIGURATION = 1, OLD_NOT_READY = 34 };
enum { INVALID_CONFIGURATION = 9, APP_FLAGS = SCHED_SPIN | MAP_HOST };

static const char short_kernel[] = "_Z12short_kernelPf", long_kernel[] = "_Z11long_kernelPfy";
static void *context, *event;
static int last_error;

static void cudaMalloc(uint64_t bytes)
{
    RUNTIME_CALL(cudaMalloc, .status = 0);
    if (!context)
        cuDevicePrimaryCtxRetain(&context, 0);
    last_error = call.status = cuMemAlloc_v2(bytes);
}

static void cudaLaunchKernel(const char *kernel, uint64_t nanoseconds)
{
    RUNTIME_CALL(cudaLaunchKernel, .kernel = kernel);
    last_error = call.status = cuLaunchKernel(kernel, nanoseconds);
}

static void cudaGetLastError(void)
{
    RUNTIME_CALL(cudaGetLastError, .status = last_error);
    last_error = 0;
}

void device_open(void)
{
    cuInit();
    cudaMalloc(DEVICE_BUFFER_BYTES);
    cuModuleLoadData();
}

void device_launch_short(void)
{
    cudaLaunchKernel(short_kernel, 2000);
}

void device_launch_long(unsigned long long rounds)
{
    cudaLaunchKernel(long_kernel, rounds);
}

void device_wait(void)
{
    RUNTIME_CALL(cudaDeviceSynchronize, .status = 0);
    cuCtxSynchronize();
}

void device_write(unsigned long bytes)
{
    RUNTIME_CALL(cudaMemcpy, .status = 0);
    cuMemcpyHtoD_v2(bytes);
}

void device_read(unsigned long bytes)
{
    RUNTIME_CALL(cudaMemcpy, .status = 0);
    cuMemcpyDtoH_v2(bytes);
}

/* The runtime refuses this launch by itself, so the driver never sees it. */
static void launch_too_many_threads(void)
{
    LaunchParameters arguments = {short_kernel, {1, 1, 1}, {100000, 1, 1}};
    RUNTIME_CALL(cudaLaunchKernel, .arguments = &arguments, .kernel = short_kernel);
    last_error = call.status = INVALID_CONFIGURATION;
}

/* Here the refusal shows only when the app asks, as when the launch call has no callback. */
void device_refused_launch(void)
{
    last_error = INVALID_CONFIGURATION;
    cudaGetLastError();
}

/* These two return the numbers of a runtime before CUDA 10.1. */
static int old_query(void)
{
    RUNTIME_CALL(cudaStreamQuery, .status = 0);
    return call.status = cuStreamQuery() == NOT_READY ? OLD_NOT_READY : 0;
}

static void old_copy(void)
{
    RUNTIME_CALL(cudaMemcpy, .status = OLD_MISSING_CONFIGURATION);
}

static void fail_in_runtime(const char *name)
{
    if (!strcmp(name, "too-many-threads"))
        launch_too_many_threads();
    while (!strcmp(name, "old-poll") && old_query())
        usleep(1000);
    if (!strcmp(name, "old-error"))
        old_copy();
}

/* This is how an app finds out which GPUs there are, before it uses CUDA. */
static void list_opencl_platforms(void)
{
    int (*get_platforms)(unsigned size, void *platforms, unsigned *count);
    unsigned count;
    *(void **)&get_platforms = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetPlatformIDs");
    if (!get_platforms || get_platforms(0, NULL, &count))
        abort();
}

static void set_up(const char *name)
{
    if (!strcmp(name, "primary-flags"))
        cuDevicePrimaryCtxSetFlags_v2(0, APP_FLAGS);
    if (!strcmp(name, "context-flags"))
        cuCtxSetFlags(APP_FLAGS);
    if (!strcmp(name, "context-v2"))
        cuCtxCreate_v2(&context, APP_FLAGS, 0);
    if (!strcmp(name, "context-v3"))
        cuCtxCreate_v3(&context, NULL, 0, APP_FLAGS, 0);
    if (!strcmp(name, "context-v4"))
        cuCtxCreate_v4(&context, NULL, APP_FLAGS, 0);
}

void device_special(const char *name)
{
    unsigned flags;
    int active;
    cuInit();
    set_up(name);
    fail_in_runtime(name);
    if (!strcmp(name, "list-opencl"))
        list_opencl_platforms();
    if (!strcmp(name, "print-flags") && !cuDevicePrimaryCtxGetState(0, &flags, &active))
        printf("%u\n", flags);
    if (!strcmp(name, "event")) {
        cuEventCreate(&event, 0);
        cuEventSynchronize();
    }
    while (!strcmp(name, "poll") && cuStreamQuery() == NOT_READY)
        usleep(1000);
    if (!strcmp(name, "begin-capture"))
        cuStreamBeginCapture_v2();
    if (!strcmp(name, "end-capture"))
        cuStreamEndCapture();
    if (!strcmp(name, "launch-graph"))
        cuGraphLaunch();
    if (!strcmp(name, "copy-within"))
        cuMemcpyDtoD_v2(3000);
    if (!strcmp(name, "fill"))
        cuMemsetD8_v2(50000);
    if (!strcmp(name, "allocate-too-much"))
        cudaMalloc(UINT64_MAX);
    if (!strcmp(name, "last-error"))
        cudaGetLastError();
}
