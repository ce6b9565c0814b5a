#include "backend.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

/* BOINC declares this for C++ only. */
int boinc_get_opencl_ids(cl_device_id *device, cl_platform_id *platform) __asm__(
    "_Z20boinc_get_opencl_idsPP13_cl_device_idPP15_cl_platform_id");

static const char *source =
    "kernel void fourier_power(global const float *series, int length, int first_bin,\n"
    "                          global float *powers) {\n"
    "    int bin = get_global_id(0);\n"
    "    float real = 0, imaginary = 0;\n"
    "    for (int i = 0; i < length; i++) {\n"
    "        float turns = 2.0f * (i * (first_bin + bin) & (length - 1)) / length;\n"
    "        real += series[i] * cospi(turns);\n"
    "        imaginary += series[i] * sinpi(turns);\n"
    "    }\n"
    "    powers[bin] = (real * real + imaginary * imaginary) / length;\n"
    "}\n";

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem series, results;

/* A stock app would give up where BOINC names no GPU. This one takes any device, and says so. */
static cl_int choose_device(cl_device_id *device)
{
    cl_platform_id platform;
    cl_int problem = boinc_get_opencl_ids(device, &platform);
    const char *chooser = problem ? "the first that was found" : "as init_data.xml asks";
    if (problem && !(problem = clGetPlatformIDs(1, &platform, NULL)))
        problem = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, device, NULL);
    char name[256];
    if (!problem && !(problem = clGetDeviceInfo(*device, CL_DEVICE_NAME, sizeof name, name, NULL)))
        fprintf(stderr, "[INFO ] Using OpenCL device %s, %s\n", name, chooser);
    return problem;
}

int backend_open(const float *samples, int count)
{
    cl_device_id device;
    cl_int problem = choose_device(&device);
    if (problem || !(context = clCreateContext(NULL, 1, &device, NULL, NULL, &problem)) ||
        !(queue = clCreateCommandQueue(context, device, 0, &problem)) ||
        !(program = clCreateProgramWithSource(context, 1, &source, NULL, &problem)) ||
        (problem = clBuildProgram(program, 1, &device, "", NULL, NULL)) ||
        !(kernel = clCreateKernel(program, "fourier_power", &problem)) ||
        !(series = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                  (size_t)count * sizeof *samples, (void *)samples, &problem)) ||
        !(results = clCreateBuffer(context, CL_MEM_WRITE_ONLY, CHUNK_BINS * sizeof(float), NULL,
                                   &problem)))
        return problem;
    return clSetKernelArg(kernel, 0, sizeof(cl_mem), &series) |
           clSetKernelArg(kernel, 1, sizeof count, &count) |
           clSetKernelArg(kernel, 3, sizeof(cl_mem), &results);
}

int backend_powers(int first_bin, float *powers)
{
    size_t bins = CHUNK_BINS;
    cl_int problem = clSetKernelArg(kernel, 2, sizeof first_bin, &first_bin);
    if (!problem)
        problem = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &bins, NULL, 0, NULL, NULL);
    if (!problem)
        problem = clEnqueueReadBuffer(queue, results, CL_TRUE, 0, bins * sizeof *powers, powers, 0,
                                      NULL, NULL);
    return problem;
}

void backend_close(void)
{
    clReleaseMemObject(series);
    clReleaseMemObject(results);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
