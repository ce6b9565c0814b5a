/* Counts each kernel and copy, and attaches an event to those whose time on the device is to be
 * read later. */
#include "probe/opencl/kernels.h"
#include "probe/opencl/queues.h"

#include <stdio.h>

typedef struct {
    CopyDirection direction;
    size_t bytes;
    Command command;
} CopyCall;

static CopyCall copy_call(cl_event *event, cl_bool blocking, CopyDirection direction, size_t bytes)
{
    uint64_t shape = (magnitude_of(bytes) * COPY_DIRECTIONS + direction) * 2 + (blocking != 0);
    return (CopyCall){
        direction,
        bytes,
        {.shape = shape, .blocking = blocking, .app_event = event, .thread = this_thread()}};
}

static cl_int copied(CopyCall *copy, cl_int status)
{
    if (status == CL_SUCCESS)
        shared->copied_bytes[copy->direction] += copy->bytes;
    command_end(&copy->command, status == CL_SUCCESS);
    return status;
}

static Command launch_command(Launch launch, cl_event *event)
{
    LaunchKind kind = kind_of_launch(launch);
    ThreadTimes *thread = this_thread();
    OpenCall *call = current_call(thread);
    if (call)
        call->kernel = kind.name;
    return (Command){kind.name, kind.shape, .app_event = event, .thread = thread};
}

static cl_int launched(const char *function, Launch launch, Command *command, cl_int status)
{
    command_end(command, status == CL_SUCCESS);
    if (status != CL_SUCCESS)
        record_refused_launch(function, launch, status);
    return status;
}

/* Nearly every enqueueing function ends with these parameters. ENQUEUE passes them on with our
 * event in place of the app's. */
#define EVENTS cl_uint count, Events earlier, cl_event *event
#define ENQUEUE(name, command, ...)                                                                \
    driver.name(queue, __VA_ARGS__, count, earlier, command_begin(queue, command))
#define COPY(name, ...) copied(&copy, ENQUEUE(name, &copy.command, __VA_ARGS__))
#define LAUNCH(name, ...) launched(#name, launch, &command, ENQUEUE(name, &command, __VA_ARGS__))

static cl_int run_range(Queue queue, cl_kernel kernel, cl_uint dimensions, Sizes offset,
                        Sizes global, Sizes local, EVENTS)
{
    Launch launch = {kernel, dimensions, global, local};
    Command command = launch_command(launch, event);
    return LAUNCH(clEnqueueNDRangeKernel, kernel, dimensions, offset, global, local);
}

static cl_int run_task(Queue queue, cl_kernel kernel, EVENTS)
{
    Launch launch = {.kernel = kernel};
    Command command = launch_command(launch, event);
    return LAUNCH(clEnqueueTask, kernel);
}

static cl_int marked(Queue queue, const cl_event *event, cl_int status)
{
    if (status == CL_SUCCESS && event)
        marker_enqueued(queue, *event);
    return status;
}

static cl_int mark(Queue queue, cl_event *event)
{
    return marked(queue, event, driver.clEnqueueMarker(queue, event));
}

static cl_int mark_after(Queue queue, EVENTS)
{
    return marked(queue, event, driver.clEnqueueMarkerWithWaitList(queue, count, earlier, event));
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
        CopyCall copy = copy_call(event, blocking, direction, bytes);                              \
        return COPY(clEnqueue##Verb##Buffer, buffer, blocking, offset, bytes, host);               \
    }                                                                                              \
    static cl_int verb##_rectangle(Queue queue, cl_mem buffer, cl_bool blocking, Sizes origin,     \
                                   Sizes host_origin, Sizes region, size_t row, size_t slice,      \
                                   size_t host_row, size_t host_slice, Host host, EVENTS)          \
    {                                                                                              \
        CopyCall copy = copy_call(event, blocking, direction, volume(region));                     \
        return COPY(clEnqueue##Verb##BufferRect, buffer, blocking, origin, host_origin, region,    \
                    row, slice, host_row, host_slice, host);                                       \
    }                                                                                              \
    static cl_int verb##_image(Queue queue, cl_mem image, cl_bool blocking, Sizes origin,          \
                               Sizes region, size_t row, size_t slice, Host host, EVENTS)          \
    {                                                                                              \
        CopyCall copy = copy_call(event, blocking, direction, image_bytes(image, region));         \
        return COPY(clEnqueue##Verb##Image, image, blocking, origin, region, row, slice, host);    \
    }

TRANSFERS(read, Read, COPY_TO_HOST, void *)
TRANSFERS(write, Write, COPY_TO_DEVICE, const void *)

static cl_int copy_buffer(Queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t bytes, EVENTS)
{
    CopyCall copy = copy_call(event, false, COPY_ON_DEVICE, bytes);
    return COPY(clEnqueueCopyBuffer, from, to, from_offset, to_offset, bytes);
}

static cl_int fill_buffer(Queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                          size_t offset, size_t bytes, EVENTS)
{
    CopyCall copy = copy_call(event, false, COPY_ON_DEVICE, bytes);
    copy.bytes = 0; /* A fill copies nothing, though its size decides how long it takes. */
    return COPY(clEnqueueFillBuffer, buffer, pattern, pattern_bytes, offset, bytes);
}

static void *map_buffer(Queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t bytes, EVENTS, cl_int *status)
{
    CopyCall copy =
        copy_call(event, blocking, flags & CL_MAP_READ ? COPY_TO_HOST : COPY_TO_DEVICE, bytes);
    void *mapped = driver.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, count,
                                             earlier, command_begin(queue, &copy.command), status);
    copied(&copy, mapped ? CL_SUCCESS : CL_MAP_FAILURE);
    return mapped;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *status)
{
    cl_mem buffer = driver.clCreateBuffer(context, flags, bytes, host, status);
    if (buffer && flags & CL_MEM_COPY_HOST_PTR)
        shared->copied_bytes[COPY_TO_DEVICE] += bytes;
    FailureRecord *failure =
        buffer ? NULL : record_described("clCreateBuffer", *status, (FailedCall){0});
    if (failure)
        snprintf(failure->note, sizeof failure->note, "the app asked for %zu bytes", bytes);
    return buffer;
}

static cl_int then_collect(cl_int status)
{
    collect_commands(this_thread());
    return status;
}

static cl_int finish(Queue queue)
{
    return then_collect(finish_queue(queue));
}

static cl_int wait_for_events(cl_uint count, Events events)
{
    return then_collect(await_events(count, events));
}

void install_commands(cl_icd_dispatch *table)
{
    REPLACE(table, clEnqueueNDRangeKernel, run_range);
    REPLACE(table, clEnqueueTask, run_task);
    REPLACE(table, clEnqueueMarker, mark);
    REPLACE(table, clEnqueueMarkerWithWaitList, mark_after);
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
