#include "job.h"

#include <stdlib.h>

void check(cl_int status, const char *call)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "Error: %s failed with %d\n", call, status);
    exit(1);
}

static cl_device_id first_device(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(16, platforms, &count), "clGetPlatformIDs");
    for (cl_uint i = 0; i < count && i < 16; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            return device;
    check(CL_DEVICE_NOT_FOUND, "clGetDeviceIDs");
    return NULL;
}

void job_start(Job *job, cl_uint seed)
{
    cl_int status;
    cl_uint numbers[COUNT];
    *job = (Job){.seed = seed, .random = seed, .device = first_device()};
    job->context = clCreateContext(NULL, 1, &job->device, NULL, NULL, &status);
    check(status, "clCreateContext");
    job->queue = new_queue(job);
    job->program = built(job, new_program(job, correct_source), "");
    fill_randomly(job, numbers);
    job->data = new_buffer(job, CL_MEM_COPY_HOST_PTR, BYTES, numbers);
    job->result = fopen("result.txt", "w");
    if (!job->result) {
        perror("result.txt");
        exit(1);
    }
}

void job_finish(Job *job)
{
    check(clFinish(job->queue), "clFinish");
    if (fclose(job->result)) {
        perror("result.txt");
        exit(1);
    }
}

cl_command_queue new_queue(Job *job)
{
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(job->context, job->device, 0, &status);
    check(status, "clCreateCommandQueue");
    return queue;
}

cl_program new_program(Job *job, const char *source)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(job->context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    return program;
}

cl_program built(Job *job, cl_program program, const char *options)
{
    char log[4096] = "";
    cl_int status = clBuildProgram(program, 1, &job->device, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        clGetProgramBuildInfo(program, job->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fprintf(stderr, "%s\n", log);
    }
    check(status, "clBuildProgram");
    return program;
}

cl_mem new_buffer(Job *job, cl_mem_flags flags, size_t size, void *host)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(job->context, CL_MEM_READ_WRITE | flags, size, host, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

void read_buffer(Job *job, cl_mem buffer, size_t size, void *host)
{
    check(clEnqueueReadBuffer(job->queue, buffer, CL_TRUE, 0, size, host, 0, NULL, NULL),
          "clEnqueueReadBuffer");
}

void launch(Job *job, Launch launch)
{
    cl_int status;
    cl_kernel kernel =
        clCreateKernel(launch.program ? launch.program : job->program, launch.kernel, &status);
    check(status, "clCreateKernel");
    for (cl_uint i = 0; i < 4 && launch.arguments[i].size; i++)
        check(clSetKernelArg(kernel, i, launch.arguments[i].size, launch.arguments[i].value),
              "clSetKernelArg");
    size_t items = launch.items ? launch.items : COUNT, group = launch.group ? launch.group : GROUP;
    job->launches++;
    check(clEnqueueNDRangeKernel(launch.queue ? launch.queue : job->queue, kernel, 1, NULL, &items,
                                 &group, launch.after ? 1 : 0, launch.after ? &launch.after : NULL,
                                 launch.done),
          "clEnqueueNDRangeKernel");
    clReleaseKernel(kernel);
}

void announce_and_launch(Job *job, Launch announced)
{
    printf("launch %u kernel %s\n", job->launches + 1, announced.kernel);
    fflush(stdout);
    launch(job, announced);
}

cl_uint next_random(Job *job)
{
    cl_uint bits = job->random += 0x9e3779b9;
    bits = (bits ^ bits >> 16) * 0x85ebca6b;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35;
    return bits ^ bits >> 16;
}

void fill_randomly(Job *job, cl_uint numbers[COUNT])
{
    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = next_random(job);
}

void scramble(Job *job, unsigned least, unsigned most)
{
    for (unsigned left = least + next_random(job) % (most - least + 1); left; left--)
        launch(job, (Launch){.kernel = "scramble",
                             .arguments = {BUFFER(job->data), NUMBER(next_random(job))}});
}

void report_numbers(Job *job, const cl_uint *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(job->result, "%u\n", numbers[i]);
}

void report_buffer(Job *job, cl_mem buffer, size_t count)
{
    cl_uint numbers[COUNT];
    read_buffer(job, buffer, count * sizeof *numbers, numbers);
    report_numbers(job, numbers, count);
}
