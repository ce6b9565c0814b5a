#include "calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cl_device_id device;
cl_context context;
Queue queue;
cl_program program;
cl_kernel kernel;

static const char *source =
    "kernel void change(global uint *numbers, ulong salt, global const uint *more, local uint *own)"
    "{"
    "    size_t i = get_global_id(0), place = get_local_id(0);"
    "    own[place] = numbers[i] * 3 + (uint)salt + 1;"
    "    numbers[i] = own[place] + (more ? more[i] : 0);"
    "}";

void require(bool holds, const char *text)
{
    if (holds)
        return;
    fprintf(stderr, "opencl-calls: this failed: %s\n", text);
    exit(1);
}

void fill_numbers(cl_uint *numbers, cl_uint seed)
{
    for (cl_uint i = 0; i < COUNT; i++)
        numbers[i] = seed * 1000 + i;
}

Queue new_queue(cl_command_queue_properties properties)
{
    Queue made = clCreateCommandQueue(context, device, properties, NULL);
    if (!made) /* Not every driver has queues that are out of order. */
        made = clCreateCommandQueue(context, device, 0, NULL);
    REQUIRE(made);
    return made;
}

cl_mem new_buffer(cl_mem_flags flags, void *host)
{
    cl_mem buffer = clCreateBuffer(context, flags, BYTES, host, NULL);
    REQUIRE(buffer);
    return buffer;
}

cl_mem seeded_buffer(cl_uint seed)
{
    Numbers numbers;
    fill_numbers(numbers, seed);
    return new_buffer(CL_MEM_COPY_HOST_PTR, numbers);
}

void set_buffer(cl_kernel target, cl_uint index, cl_mem buffer)
{
    CHECK(clSetKernelArg(target, index, sizeof(cl_mem), &buffer));
}

cl_kernel new_kernel(void)
{
    cl_kernel made;
    CHECK(clCreateKernelsInProgram(program, 1, &made, NULL));
    CHECK(clSetKernelArg(made, 1, sizeof(cl_ulong), &(cl_ulong){7}));
    CHECK(clSetKernelArg(made, 2, sizeof(cl_mem), NULL));
    CHECK(clSetKernelArg(made, 3, sizeof(cl_uint), NULL));
    return made;
}

#define AFTER(event) (event) != NULL, (event) ? &(event) : NULL

cl_event launch(Queue on, cl_kernel which, cl_event after)
{
    cl_event event;
    CHECK(clEnqueueNDRangeKernel(on, which, 1, NULL, &(size_t){COUNT}, &(size_t){1}, AFTER(after),
                                 &event));
    return event;
}

cl_event start_read(Queue on, cl_mem buffer, void *host, cl_event after)
{
    cl_event event;
    CHECK(clEnqueueReadBuffer(on, buffer, false, 0, BYTES, host, AFTER(after), &event));
    return event;
}

cl_event start_write(Queue on, cl_mem buffer, const void *host, cl_event after)
{
    cl_event event;
    CHECK(clEnqueueWriteBuffer(on, buffer, false, 0, BYTES, host, AFTER(after), &event));
    return event;
}

void change(cl_mem buffer)
{
    set_buffer(kernel, 0, buffer);
    CHECK(clReleaseEvent(launch(queue, kernel, NULL)));
}

void read_back(cl_mem buffer)
{
    Numbers numbers;
    CHECK(clEnqueueReadBuffer(queue, buffer, true, 0, BYTES, numbers, 0, NULL, NULL));
}

static const Case *case_named(const char *name)
{
    const Case *const lists[] = {memory_cases, order_cases, object_cases, NULL};
    for (size_t i = 0; lists[i]; i++)
        for (const Case *each = lists[i]; each->name; each++)
            if (strcmp(each->name, name) == 0)
                return each;
    require(false, name);
    return NULL;
}

int main(int count, char **arguments)
{
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    kernel = new_kernel();
    for (int i = 1; i < count; i++) {
        case_named(arguments[i])->run();
        CHECK(clFinish(queue));
    }
    return 0;
}
