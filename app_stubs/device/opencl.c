/* With OPEN_AT_RUN_TIME, the app loads OpenCL with dlopen, as many stock apps do. */
#include "../boinc_from_c.h"
#include "device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OPEN_AT_RUN_TIME
#define CL(name) (__extension__(__typeof__(name) *) dlsym(dlopen("libOpenCL.so", RTLD_NOW), #name))
#else
#define CL(name) name
#endif

static const char *source = "kernel void short_kernel(global float *data) { data[0] += 1; }\n"
                            "kernel void long_kernel(global float *data, ulong rounds) {\n"
                            "    float x = data[1];\n"
                            "    for (ulong i = 0; i < rounds; i++)\n"
                            "        x = x * 0.999f + 1;\n"
                            "    data[1] = x;\n"
                            "}\n";

static cl_command_queue queue;
static cl_kernel short_kernel, long_kernel;
static cl_mem buffer;
static float host[DEVICE_BUFFER_BYTES / sizeof(float)];
static const size_t one = 1;

static void check(cl_int status)
{
    if (status != CL_SUCCESS)
        exit(boinc_finish(status));
}

static void log_notice(const char *message, const void *data, size_t size, void *user)
{
    (void)data, (void)size;
    fprintf(stderr, "%s: %s\n", (const char *)user, message);
}

static cl_device_id first_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    check(CL(clGetPlatformIDs)(1, &platform, NULL));
    check(CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    return device;
}

void device_open(void)
{
    static char label[] = "OpenCL says";
    cl_int status;
    cl_device_id device = first_device();
    cl_context context = CL(clCreateContext)(NULL, 1, &device, log_notice, label, &status);
    check(status);
    queue = CL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    check(CL(clBuildProgram)(program, 1, &device, "", NULL, NULL));
    short_kernel = CL(clCreateKernel)(program, "short_kernel", NULL);
    long_kernel = CL(clCreateKernel)(program, "long_kernel", NULL);
    buffer = CL(clCreateBuffer)(context, CL_MEM_READ_WRITE, sizeof host, NULL, NULL);
    check(CL(clSetKernelArg)(short_kernel, 0, sizeof(cl_mem), &buffer));
    check(CL(clSetKernelArg)(long_kernel, 0, sizeof(cl_mem), &buffer));
    device_write(2 * sizeof(float));
}

void device_launch_short(void)
{
    check(CL(clEnqueueNDRangeKernel)(queue, short_kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
}

void device_launch_long(unsigned long long rounds)
{
    check(CL(clSetKernelArg)(long_kernel, 1, sizeof rounds, &rounds));
    check(CL(clEnqueueNDRangeKernel)(queue, long_kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    check(CL(clFlush)(queue));
}

void device_wait(void)
{
    check(CL(clFinish)(queue));
}

void device_write(unsigned long bytes)
{
    check(CL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
}

void device_read(unsigned long bytes)
{
    check(CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
    fprintf(stderr, "counted %.0f\n", host[0]);
}

void device_refused_launch(void)
{
    CL(clEnqueueNDRangeKernel)(queue, short_kernel, 9, NULL, &one, NULL, 0, NULL, NULL);
}

/* Logs what would give away a probe that has turned profiling on. */
void device_special(const char *name)
{
    cl_command_queue_properties flags;
    cl_event event;
    cl_ulong time;
    cl_uint type;
    check(CL(clGetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    check(CL(clEnqueueNDRangeKernel)(queue, short_kernel, 1, NULL, &one, NULL, 0, NULL, &event));
    check(CL(clWaitForEvents)(1, &event));
    check(CL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    fprintf(stderr, "%s: flags %d, type %u, profiling %d\n", name, (int)flags, type,
            CL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    check(CL(clReleaseEvent)(event));
}
