/* Listens in on a context's callback, and has each new queue time its commands. */
#include "probe/opencl/queues.h"

#include <stdlib.h>

enum { MOST_PROPERTIES = 32 };

typedef struct {
    ContextNotice *notice;
    void *user;
} Listener;

static void overhear(const char *message, const void *data, size_t size, void *listener)
{
    const Listener *app = listener;
    record_error("context callback", message ? message : "");
    if (app->notice)
        app->notice(message, data, size, app->user);
}

/* The listener is never freed, since a driver may call it for as long as it likes. Data without a
 * function is an error, which is the driver's to report. */
static void listen_in(ContextNotice **notice, void **user)
{
    Listener *listener = *notice || !*user ? malloc(sizeof *listener) : NULL;
    if (!listener)
        return;
    *listener = (Listener){*notice, *user};
    *notice = overhear;
    *user = listener;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, ContextNotice *notice, void *user,
                                 cl_int *status)
{
    listen_in(&notice, &user);
    return driver.clCreateContext(properties, count, devices, notice, user, status);
}

static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, ContextNotice *notice, void *user,
                                           cl_int *status)
{
    listen_in(&notice, &user);
    return driver.clCreateContextFromType(properties, type, notice, user, status);
}

static Queue create_queue(cl_context context, cl_device_id device, cl_bitfield flags,
                          cl_int *status)
{
    Queue queue =
        driver.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
    queue_created(queue, device, !(flags & CL_QUEUE_PROFILING_ENABLE));
    return queue;
}

static Queue create_queue_with_properties(cl_context context, cl_device_id device,
                                          const cl_queue_properties *properties, cl_int *status)
{
    cl_queue_properties ours[MOST_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES};
    size_t count = 2;
    for (const cl_queue_properties *at = properties; at && at[0]; at += 2) {
        if (count == MOST_PROPERTIES)
            return driver.clCreateCommandQueueWithProperties(context, device, properties, status);
        size_t place = at[0] == CL_QUEUE_PROPERTIES ? 0 : (count += 2) - 2;
        ours[place] = at[0];
        ours[place + 1] = at[1];
    }
    bool forced = !(ours[1] & CL_QUEUE_PROFILING_ENABLE);
    ours[1] |= CL_QUEUE_PROFILING_ENABLE;
    Queue queue = driver.clCreateCommandQueueWithProperties(context, device, ours, status);
    queue_created(queue, device, forced);
    return queue;
}

static cl_int get_queue_info(Queue queue, cl_command_queue_info name, size_t room, void *value,
                             size_t *needed)
{
    cl_int status = driver.clGetCommandQueueInfo(queue, name, room, value, needed);
    if (status == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && value && profiling_is_ours(queue))
        *(cl_bitfield *)value &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void *value,
                                 size_t *needed)
{
    Queue queue = NULL;
    driver.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(Queue), &queue, NULL);
    return queue && profiling_is_ours(queue)
               ? CL_PROFILING_INFO_NOT_AVAILABLE
               : driver.clGetEventProfilingInfo(event, name, room, value, needed);
}

void install_contexts(cl_icd_dispatch *table)
{
    REPLACE(table, clCreateContext, create_context);
    REPLACE(table, clCreateContextFromType, create_context_from_type);
    REPLACE(table, clCreateCommandQueue, create_queue);
    REPLACE(table, clCreateCommandQueueWithProperties, create_queue_with_properties);
    REPLACE(table, clGetCommandQueueInfo, get_queue_info);
    REPLACE(table, clGetEventProfilingInfo, get_profiling_info);
}
