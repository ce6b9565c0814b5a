/* Records the errors that the driver reports to a context's callback, and turns profiling on for
 * each new queue. */
#include "probe/opencl/queues.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_PROPERTIES = 32 };

typedef struct AppCallback {
    ContextCallback *callback;
    void *user;
    const struct AppCallback *next;
} AppCallback;

static const AppCallback *_Atomic app_callbacks;

/* A message may run over several lines. */
static void record_message(const char *message)
{
    char line[400];
    size_t length = 0;
    for (const char *at = message ? message : ""; *at && length < sizeof line - 1; at++)
        if (!isspace((unsigned char)*at))
            line[length++] = *at;
        else if (length && at[1] && !isspace((unsigned char)at[1]))
            line[length++] = ' ';
    line[length] = '\0';
    record_failure(
        (FailedCall){.call = counter_named(COUNTER_CALL, CONTEXT_CALLBACK), .error = line});
}

/* Oclgrind passes the user's pointer in the place of `data`. The app gets its own wherever the
 * driver put ours. */
static void on_context_error(const char *message, const void *data, size_t size, void *user)
{
    record_message(message);
    for (const AppCallback *app = app_callbacks; app; app = app->next)
        if (app->callback && (app == user || app == data))
            app->callback(message, app == data ? app->user : data, size,
                          app == user ? app->user : user);
}

/* The app's callback is saved in memory that is never freed, since the driver may call it at any
 * later time. If the app passes user data without a callback, that is an error, and the arguments
 * are left alone so that the driver reports it. */
static void intercept_callback(ContextCallback **callback, void **user)
{
    AppCallback *saved = *callback || !*user ? malloc(sizeof *saved) : NULL;
    if (!saved)
        return;
    *saved = (AppCallback){*callback, *user, app_callbacks};
    while (!atomic_compare_exchange_weak(&app_callbacks, &saved->next, saved))
        continue;
    *callback = on_context_error;
    *user = saved;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, ContextCallback *callback, void *user,
                                 cl_int *status)
{
    intercept_callback(&callback, &user);
    return driver.clCreateContext(properties, count, devices, callback, user, status);
}

static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, ContextCallback *callback,
                                           void *user, cl_int *status)
{
    intercept_callback(&callback, &user);
    return driver.clCreateContextFromType(properties, type, callback, user, status);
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
    cl_queue_properties extended[MOST_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES};
    size_t count = 2;
    for (const cl_queue_properties *at = properties; at && at[0]; at += 2) {
        if (count == MOST_PROPERTIES)
            return driver.clCreateCommandQueueWithProperties(context, device, properties, status);
        size_t index = at[0] == CL_QUEUE_PROPERTIES ? 0 : (count += 2) - 2;
        extended[index] = at[0];
        extended[index + 1] = at[1];
    }
    bool is_profiling_forced = !(extended[1] & CL_QUEUE_PROFILING_ENABLE);
    extended[1] |= CL_QUEUE_PROFILING_ENABLE;
    Queue queue = driver.clCreateCommandQueueWithProperties(context, device, extended, status);
    queue_created(queue, device, is_profiling_forced);
    return queue;
}

static cl_int get_queue_info(Queue queue, cl_command_queue_info name, size_t size, void *value,
                             size_t *size_needed)
{
    cl_int status = driver.clGetCommandQueueInfo(queue, name, size, value, size_needed);
    if (status == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && value && profiling_is_ours(queue))
        *(cl_bitfield *)value &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value,
                                 size_t *size_needed)
{
    Queue queue = NULL;
    driver.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(Queue), &queue, NULL);
    return queue && profiling_is_ours(queue)
               ? CL_PROFILING_INFO_NOT_AVAILABLE
               : driver.clGetEventProfilingInfo(event, name, size, value, size_needed);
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
