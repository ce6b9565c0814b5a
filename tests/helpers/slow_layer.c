/* This OpenCL layer plants delays and messages. SLOW_CALL names a function that takes 0.6 s longer,
 * and the callback of each new context is told twice that the device is out of memory. With
 * CRASHING_COMPILER set, every build crashes. With TELLS_OF_SPINNING set, it prints a line wherever
 * NVIDIA's driver would spin: in a wait for a launch that has not ended, and at a full queue. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static cl_icd_dispatch real, ours;

static void delay_if_slow(const char *name)
{
    const char *slow = getenv("SLOW_CALL");
    struct timespec left = {0, 600000000};
    while (slow && !strcmp(slow, name) && nanosleep(&left, &left) && errno == EINTR)
        continue;
}

enum { QUEUE_LENGTH = 512 };
static cl_event launches[QUEUE_LENGTH];
static size_t launch_count;

static void tell_if_pending(cl_event event, const char *place)
{
    cl_int status = CL_COMPLETE;
    if (event)
        real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status > CL_COMPLETE)
        fprintf(stderr, "would spin in %s\n", place);
}

static cl_event last_launch(void)
{
    return launches[(launch_count + QUEUE_LENGTH - 1) % QUEUE_LENGTH];
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notice)(const char *, const void *, size_t, void *),
                                 void *user, cl_int *status)
{
    delay_if_slow("clCreateContext");
    for (int i = 0; i < 2 && notice; i++)
        notice("Out of device memory.", NULL, 0, user);
    return real.clCreateContext(properties, count, devices, notice, user, status);
}

static cl_program create_program(cl_context context, cl_uint count, const char **sources,
                                 const size_t *lengths, cl_int *status)
{
    delay_if_slow("clCreateProgramWithSource");
    return real.clCreateProgramWithSource(context, count, sources, lengths, status);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notice)(cl_program, void *), void *user)
{
    if (getenv("CRASHING_COMPILER") && signal(SIGSEGV, SIG_DFL) != SIG_ERR)
        raise(SIGSEGV);
    return real.clBuildProgram(program, count, devices, options, notice, user);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    delay_if_slow("clCreateBuffer");
    return real.clCreateBuffer(context, flags, size, host, status);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *host, cl_uint count, const cl_event *earlier,
                           cl_event *event)
{
    delay_if_slow("clEnqueueWriteBuffer");
    return real.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, count, earlier,
                                     event);
}

static cl_int run_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                        const size_t *offset, const size_t *global, const size_t *local,
                        cl_uint count, const cl_event *earlier, cl_event *event)
{
    delay_if_slow("clEnqueueNDRangeKernel");
    cl_event *place = &launches[launch_count % QUEUE_LENGTH], own;
    bool follows = getenv("TELLS_OF_SPINNING");
    tell_if_pending(*place, "a launch");
    event = event || !follows ? event : &own;
    cl_int status = real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                count, earlier, event);
    if (status == CL_SUCCESS && follows) {
        real.clRetainEvent(*place = *event);
        launch_count++;
    }
    return status;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *host, cl_uint count, const cl_event *earlier,
                          cl_event *event)
{
    tell_if_pending(blocking ? last_launch() : NULL, "a read");
    return real.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, count, earlier,
                                    event);
}

static cl_int finish(cl_command_queue queue)
{
    delay_if_slow("clFinish");
    tell_if_pending(last_launch(), "clFinish");
    return real.clFinish(queue);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_uint))
        return CL_INVALID_VALUE;
    *(cl_uint *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_uint);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    ours = real = *target_dispatch;
    ours.clCreateContext = create_context;
    ours.clCreateProgramWithSource = create_program;
    ours.clBuildProgram = build_program;
    ours.clCreateBuffer = create_buffer;
    ours.clEnqueueWriteBuffer = write_buffer;
    ours.clEnqueueNDRangeKernel = run_range;
    ours.clEnqueueReadBuffer = read_buffer;
    ours.clFinish = finish;
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}
