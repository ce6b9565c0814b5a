#include "device.h"

#include <boinc_api.h>
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static float *buffer, host[DEVICE_BUFFER_BYTES / sizeof(float)];

__global__ void short_kernel(float *data)
{
    data[0] += 1;
}

__global__ void long_kernel(float *data, unsigned long long rounds)
{
    float x = data[1];
    for (unsigned long long i = 0; i < rounds; i++)
        x = x * 0.999f + 1;
    data[1] = x;
}

static void check(int status)
{
    if (status)
        boinc_finish(status);
}

void device_open(void)
{
    check(cudaMalloc(&buffer, sizeof host));
    device_write(2 * sizeof(float));
}

void device_launch_short(void)
{
    short_kernel<<<1, 1>>>(buffer);
}

void device_launch_long(unsigned long long rounds)
{
    long_kernel<<<1, 1>>>(buffer, rounds);
}

void device_wait(void)
{
    check(cudaDeviceSynchronize());
}

void device_write(unsigned long bytes)
{
    check(cudaMemcpy(buffer, host, bytes, cudaMemcpyHostToDevice));
}

void device_read(unsigned long bytes)
{
    check(cudaMemcpy(host, buffer, bytes, cudaMemcpyDeviceToHost));
    fprintf(stderr, "counted %.0f\n", host[0]);
}

void device_refused_launch(void)
{
    short_kernel<<<1, 100000>>>(buffer);
    cudaGetLastError();
}

static void wait_on_event(void)
{
    cudaEvent_t event;
    check(cudaEventCreate(&event));
    check(cudaEventRecord(event));
    check(cudaEventSynchronize(event));
}

/* Captures a graph of two kernels, and launches it three times. */
static void launch_graph(void)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    check(cudaStreamCreate(&stream));
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 2; i++)
        short_kernel<<<1, 1, 0, stream>>>(buffer);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    for (int i = 0; i < 3; i++)
        check(cudaGraphLaunch(ready, stream));
}

/* Makes the context through the driver, as Einstein@Home's apps do. The runtime then uses it. */
static void make_own_context(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    CUcontext context;
    check(!driver || ((CUresult(*)(unsigned))dlsym(driver, "cuInit"))(0));
    check(((CUresult(*)(CUcontext *, unsigned, CUdevice))dlsym(driver, "cuCtxCreate_v2"))(
        &context, CU_CTX_SCHED_SPIN, 0));
}

void device_special(const char *name)
{
    if (!strcmp(name, "event"))
        wait_on_event();
    if (!strcmp(name, "graph"))
        launch_graph();
    if (!strcmp(name, "context"))
        make_own_context();
    if (!strcmp(name, "empty-grid"))
        short_kernel<<<0, 1>>>(buffer);
    if (!strcmp(name, "fault"))
        short_kernel<<<1, 1>>>(NULL);
    if (!strcmp(name, "spin"))
        check(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
}
