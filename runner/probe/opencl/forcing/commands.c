/* Passes each command of the app through `forced_begin` and `forced_end`. */
#include "probe/opencl/forcing/forcing.h"

cl_icd_dispatch unforced;

/* In each of these functions the queue is the first parameter, and a transfer's third says whether
 * it blocks. The last three, `p3` to `p1`, are the wait list and the event. */
#define FIRST(first, ...) first
#define THIRD(first, second, third, ...) third
#define PICK(which, ...) which(__VA_ARGS__)
#define COMMAND(action, name, blocks, ...)                                                         \
    static cl_int forced_##name(PARAMETERS(__VA_ARGS__))                                           \
    {                                                                                              \
        ForcedCommand command = {PICK(FIRST, ARGUMENTS(__VA_ARGS__)), action, blocks, p3 != 0,     \
                                 .app_event = p1};                                                 \
        p1 = forced_begin(&command);                                                               \
        return forced_end(&command, unforced.name(ARGUMENTS(__VA_ARGS__)));                        \
    }
#define DEFINE_TRANSFER(action, name, ...)                                                         \
    COMMAND(action, name, PICK(THIRD, ARGUMENTS(__VA_ARGS__)), __VA_ARGS__)
#define DEFINE_OTHER(action, name, ...) COMMAND(action, name, false, __VA_ARGS__)

#define EVENTS cl_uint, Events, cl_event *
#define COMMANDS(TRANSFER, OTHER)                                                                  \
    TRANSFER(ACTION_READ, clEnqueueReadBuffer, Queue, cl_mem, cl_bool, size_t, size_t, void *,     \
             EVENTS)                                                                               \
    TRANSFER(ACTION_READ, clEnqueueReadBufferRect, Queue, cl_mem, cl_bool, Sizes, Sizes, Sizes,    \
             size_t, size_t, size_t, size_t, void *, EVENTS)                                       \
    TRANSFER(ACTION_READ, clEnqueueReadImage, Queue, cl_mem, cl_bool, Sizes, Sizes, size_t,        \
             size_t, void *, EVENTS)                                                               \
    TRANSFER(ACTION_WRITE, clEnqueueWriteBuffer, Queue, cl_mem, cl_bool, size_t, size_t,           \
             const void *, EVENTS)                                                                 \
    TRANSFER(ACTION_WRITE, clEnqueueWriteBufferRect, Queue, cl_mem, cl_bool, Sizes, Sizes, Sizes,  \
             size_t, size_t, size_t, size_t, const void *, EVENTS)                                 \
    TRANSFER(ACTION_WRITE, clEnqueueWriteImage, Queue, cl_mem, cl_bool, Sizes, Sizes, size_t,      \
             size_t, const void *, EVENTS)                                                         \
    OTHER(ACTION_OTHER, clEnqueueFillBuffer, Queue, cl_mem, const void *, size_t, size_t, size_t,  \
          EVENTS)                                                                                  \
    OTHER(ACTION_OTHER, clEnqueueCopyBuffer, Queue, cl_mem, cl_mem, size_t, size_t, size_t,        \
          EVENTS)                                                                                  \
    OTHER(ACTION_OTHER, clEnqueueCopyBufferRect, Queue, cl_mem, cl_mem, Sizes, Sizes, Sizes,       \
          size_t, size_t, size_t, size_t, EVENTS)                                                  \
    OTHER(ACTION_OTHER, clEnqueueNDRangeKernel, Queue, cl_kernel, cl_uint, Sizes, Sizes, Sizes,    \
          EVENTS)                                                                                  \
    OTHER(ACTION_OTHER, clEnqueueTask, Queue, cl_kernel, EVENTS)

COMMANDS(DEFINE_TRANSFER, DEFINE_OTHER)

static void *map_buffer(Queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint count, Events earlier, cl_event *event,
                        cl_int *status)
{
    ForcedCommand command = {queue, ACTION_READ, blocking, count != 0, .app_event = event};
    void *address = map_any_buffer(queue, buffer, blocking, flags, offset, size, count, earlier,
                                   forced_begin(&command), status);
    forced_end(&command, address ? CL_SUCCESS : CL_MAP_FAILURE);
    return address;
}

static cl_int unmap(Queue queue, cl_mem buffer, void *address, cl_uint count, Events earlier,
                    cl_event *event)
{
    ForcedCommand command = {queue, ACTION_OTHER, false, count != 0, .app_event = event};
    return forced_end(
        &command, unmap_any_buffer(queue, buffer, address, count, earlier, forced_begin(&command)));
}

/* Markers and barriers are neither counted nor waited for, but the app may wait for them. */
static void before_marker(Queue queue, cl_uint count)
{
    if (is_forced(FORCE_LATE))
        hold_next_command(queue, count != 0);
}

static cl_int after_marker(Queue queue, const cl_event *event, cl_int status)
{
    if (status == CL_SUCCESS && event)
        event_given(queue, *event);
    return status;
}

static cl_int mark(Queue queue, cl_event *event)
{
    before_marker(queue, 0);
    return after_marker(queue, event, unforced.clEnqueueMarker(queue, event));
}

static cl_int mark_after(Queue queue, cl_uint count, Events earlier, cl_event *event)
{
    before_marker(queue, count);
    return after_marker(queue, event,
                        unforced.clEnqueueMarkerWithWaitList(queue, count, earlier, event));
}

static cl_int add_barrier(Queue queue, cl_uint count, Events earlier, cl_event *event)
{
    before_marker(queue, count);
    return after_marker(queue, event,
                        unforced.clEnqueueBarrierWithWaitList(queue, count, earlier, event));
}

#define INSTALL(action, name, ...) REPLACE(table, name, forced_##name);

void install_forcing(cl_icd_dispatch *table)
{
    if (!is_forcing_api(FORCED_OPENCL))
        return;
    unforced = *table;
    COMMANDS(INSTALL, INSTALL)
    REPLACE(table, clEnqueueMapBuffer, map_buffer);
    REPLACE(table, clEnqueueUnmapMemObject, unmap);
    REPLACE(table, clEnqueueMarker, mark);
    REPLACE(table, clEnqueueMarkerWithWaitList, mark_after);
    REPLACE(table, clEnqueueBarrierWithWaitList, add_barrier);
    install_forced_waits(table);
    install_forced_buffers(table);
}
