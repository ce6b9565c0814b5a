/* Attaches an event to each kernel and copy, from which its time on the device is read later. */
#include "probe/opencl/queues.h"

typedef struct {
    Queue queue;
    cl_event *app_event; /* This is NULL if the app did not ask for the event. */
    bool blocking;
    CopyDirection direction;
    size_t bytes;
    Command command;
} EnqueueCall;

static EnqueueCall copy_call(Queue queue, cl_event *event, cl_bool blocking,
                             CopyDirection direction, size_t bytes)
{
    return (EnqueueCall){queue, event, blocking, direction, bytes, {.call_began = now_ns()}};
}

static EnqueueCall launch_call(Queue queue, cl_event *event, cl_kernel kernel)
{
    char name[1024] = "?";
    driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    EnqueueCall work = copy_call(queue, event, false, COPY_ON_DEVICE, 0);
    work.command.kernel = counter_named(COUNTER_KERNEL, name);
    OpenCall *call = current_call(this_thread());
    if (call)
        call->kernel = work.command.kernel;
    return work;
}

static cl_int enqueued(EnqueueCall *work, cl_int status)
{
    Command *command = &work->command;
    if (status != CL_SUCCESS || !command->event)
        return status;
    ThreadTimes *thread = this_thread();
    if (work->app_event) {
        *work->app_event = command->event;
        driver.clRetainEvent(command->event);
    }
    command->call_ended = now_ns();
    command->blocked_thread = work->blocking ? thread : NULL;
    if (command->kernel)
        record_launch(thread, PROBE_OPENCL, command->kernel);
    shared->copied_bytes[work->direction] += work->bytes;
    command_enqueued(work->queue, command);
    if (work->blocking)
        collect_commands(thread);
    return status;
}

/* Nearly every enqueueing function ends with these parameters. ENQUEUE passes them on with our
 * event in place of the app's. */
#define EVENTS cl_uint count, Events earlier, cl_event *event
#define ENQUEUE(name, ...)                                                                         \
    enqueued(&work, driver.name(queue, __VA_ARGS__, count, earlier, &work.command.event))

static cl_int run_range(Queue queue, cl_kernel kernel, cl_uint dimensions, Sizes offset,
                        Sizes global, Sizes local, EVENTS)
{
    EnqueueCall work = launch_call(queue, event, kernel);
    return ENQUEUE(clEnqueueNDRangeKernel, kernel, dimensions, offset, global, local);
}

static cl_int run_task(Queue queue, cl_kernel kernel, EVENTS)
{
    EnqueueCall work = launch_call(queue, event, kernel);
    return ENQUEUE(clEnqueueTask, kernel);
}

static size_t volume(Sizes region)
{
    return region ? region[0] * region[1] * region[2] : 0;
}

static size_t image_bytes(cl_mem image, Sizes region)
{
    size_t element = 0;
    driver.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element, &element, NULL);
    return element * volume(region);
}

/* Reading and writing differ only in their direction and in a `const`. */
#define TRANSFERS(verb, Verb, direction, Host)                                                     \
    static cl_int verb##_buffer(Queue queue, cl_mem buffer, cl_bool blocking, size_t offset,       \
                                size_t bytes, Host host, EVENTS)                                   \
    {                                                                                              \
        EnqueueCall work = copy_call(queue, event, blocking, direction, bytes);                    \
        return ENQUEUE(clEnqueue##Verb##Buffer, buffer, blocking, offset, bytes, host);            \
    }                                                                                              \
    static cl_int verb##_rectangle(Queue queue, cl_mem buffer, cl_bool blocking, Sizes origin,     \
                                   Sizes host_origin, Sizes region, size_t row, size_t slice,      \
                                   size_t host_row, size_t host_slice, Host host, EVENTS)          \
    {                                                                                              \
        EnqueueCall work = copy_call(queue, event, blocking, direction, volume(region));           \
        return ENQUEUE(clEnqueue##Verb##BufferRect, buffer, blocking, origin, host_origin, region, \
                       row, slice, host_row, host_slice, host);                                    \
    }                                                                                              \
    static cl_int verb##_image(Queue queue, cl_mem image, cl_bool blocking, Sizes origin,          \
                               Sizes region, size_t row, size_t slice, Host host, EVENTS)          \
    {                                                                                              \
        EnqueueCall work =                                                                         \
            copy_call(queue, event, blocking, direction, image_bytes(image, region));              \
        return ENQUEUE(clEnqueue##Verb##Image, image, blocking, origin, region, row, slice, host); \
    }

TRANSFERS(read, Read, COPY_TO_HOST, void *)
TRANSFERS(write, Write, COPY_TO_DEVICE, const void *)

static cl_int copy_buffer(Queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t bytes, EVENTS)
{
    EnqueueCall work = copy_call(queue, event, false, COPY_ON_DEVICE, bytes);
    return ENQUEUE(clEnqueueCopyBuffer, from, to, from_offset, to_offset, bytes);
}

static cl_int fill_buffer(Queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                          size_t offset, size_t bytes, EVENTS)
{
    EnqueueCall work = copy_call(queue, event, false, COPY_ON_DEVICE, 0);
    return ENQUEUE(clEnqueueFillBuffer, buffer, pattern, pattern_bytes, offset, bytes);
}

static void *map_buffer(Queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t bytes, EVENTS, cl_int *status)
{
    EnqueueCall work = copy_call(queue, event, blocking,
                                 flags & CL_MAP_READ ? COPY_TO_HOST : COPY_TO_DEVICE, bytes);
    void *mapped = driver.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, count,
                                             earlier, &work.command.event, status);
    enqueued(&work, mapped ? CL_SUCCESS : CL_MAP_FAILURE);
    return mapped;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *status)
{
    cl_mem buffer = driver.clCreateBuffer(context, flags, bytes, host, status);
    if (buffer && flags & CL_MEM_COPY_HOST_PTR)
        shared->copied_bytes[COPY_TO_DEVICE] += bytes;
    return buffer;
}

static cl_int then_collect(cl_int status)
{
    collect_commands(this_thread());
    return status;
}

static cl_int finish(Queue queue)
{
    return then_collect(driver.clFinish(queue));
}

static cl_int wait_for_events(cl_uint count, Events events)
{
    return then_collect(driver.clWaitForEvents(count, events));
}

void install_commands(cl_icd_dispatch *table)
{
    REPLACE(table, clEnqueueNDRangeKernel, run_range);
    REPLACE(table, clEnqueueTask, run_task);
    REPLACE(table, clEnqueueReadBuffer, read_buffer);
    REPLACE(table, clEnqueueWriteBuffer, write_buffer);
    REPLACE(table, clEnqueueReadBufferRect, read_rectangle);
    REPLACE(table, clEnqueueWriteBufferRect, write_rectangle);
    REPLACE(table, clEnqueueReadImage, read_image);
    REPLACE(table, clEnqueueWriteImage, write_image);
    REPLACE(table, clEnqueueCopyBuffer, copy_buffer);
    REPLACE(table, clEnqueueFillBuffer, fill_buffer);
    REPLACE(table, clEnqueueMapBuffer, map_buffer);
    REPLACE(table, clCreateBuffer, create_buffer);
    REPLACE(table, clFinish, finish);
    REPLACE(table, clWaitForEvents, wait_for_events);
}
