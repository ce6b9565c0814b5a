/* Adds waits to the app's commands, and checks that its own waits last as long as they must. */
#include "probe/opencl/forcing/forcing.h"

#include <stdlib.h>
#include <time.h>

/* This counts the user events that are not set and the callbacks that have not returned. While
 * there is one, a wait that the app did not ask for might never end. */
static _Atomic long obstacles;

static bool is_pending(cl_event event)
{
    cl_int status = CL_COMPLETE;
    driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status > CL_COMPLETE;
}

/* A wait for the event has returned. This gives true if that was too early, and sits out the rest
 * without trusting another wait. */
static bool complete_wait(cl_event event)
{
    if (!is_pending(event))
        return false;
    driver.clWaitForEvents(1, &event);
    while (is_pending(event))
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    return true;
}

static bool needs_event(const ForcedCommand *command)
{
    const bool *is_selected = command->is_selected;
    return is_selected[FORCE_BLOCKING_WRITES] || is_selected[FORCE_BLOCKING_READS] ||
           is_selected[FORCE_SERIAL] || is_selected[FORCE_FULL_WAITS];
}

cl_event *forced_begin(ForcedCommand *command)
{
    bool *is_selected = command->is_selected, blocks = command->is_blocking;
    is_selected[FORCE_BLOCKING_WRITES] =
        command->action == ACTION_WRITE && selects_call(FORCE_BLOCKING_WRITES) && !blocks;
    is_selected[FORCE_BLOCKING_READS] =
        command->action == ACTION_READ && selects_call(FORCE_BLOCKING_READS) && !blocks;
    is_selected[FORCE_SERIAL] = selects_call(FORCE_SERIAL);
    is_selected[FORCE_FULL_WAITS] = blocks && selects_call(FORCE_FULL_WAITS);
    if (selects_call(FORCE_LATE) && !blocks)
        note_outcome(FORCE_LATE, hold_next_command(command->queue, command->has_wait_list));
    else if (blocks)
        release_queue(command->has_wait_list ? NULL : command->queue);
    return command->app_event || !needs_event(command) ? command->app_event : &command->own_event;
}

static void add_wait(const ForcedCommand *command, cl_event event)
{
    bool may_wait = !obstacles, waits = false;
    for (ForceKind kind = FORCE_BLOCKING_WRITES; kind <= FORCE_SERIAL; kind++)
        waits |= command->is_selected[kind];
    if (waits && may_wait) {
        release_queue(command->has_wait_list ? NULL : command->queue);
        unforced.clWaitForEvents(1, &event);
        complete_wait(event);
    }
    for (ForceKind kind = FORCE_BLOCKING_WRITES; kind <= FORCE_SERIAL; kind++)
        if (command->is_selected[kind])
            note_outcome(kind, may_wait);
}

/* A driver that lets a blocking write return early lets the app go on to set a user event which the
 * write waits for. */
static void check_blocking_call(const ForcedCommand *command, cl_event event)
{
    bool may_wait = !obstacles;
    if (may_wait && complete_wait(event)) {
        if (command->action == ACTION_WRITE)
            shared->forced.early_writes++;
        else
            shared->forced.early_other_waits++;
    }
    note_outcome(FORCE_FULL_WAITS, may_wait);
}

void event_given(Queue queue, cl_event event)
{
    note_app_event(queue, event);
    /* A wait that we add in another queue may depend on this event before the app flushes it. */
    if (is_forced(FORCE_BLOCKING_WRITES) || is_forced(FORCE_BLOCKING_READS) ||
        is_forced(FORCE_SERIAL))
        driver.clFlush(queue);
}

cl_int forced_end(ForcedCommand *command, cl_int status)
{
    if (status != CL_SUCCESS)
        return status;
    cl_event event = command->app_event ? *command->app_event : command->own_event;
    if (command->app_event)
        event_given(command->queue, event);
    if (command->is_selected[FORCE_FULL_WAITS])
        check_blocking_call(command, event);
    add_wait(command, event);
    if (command->own_event)
        driver.clReleaseEvent(command->own_event);
    return status;
}

static cl_int finish(Queue queue)
{
    release_queue(queue);
    cl_event marker = NULL;
    if (selects_call(FORCE_FULL_WAITS))
        driver.clEnqueueMarker(queue, &marker);
    cl_int status = unforced.clFinish(queue);
    if (!marker)
        return status;
    shared->forced.early_other_waits += status == CL_SUCCESS && complete_wait(marker);
    note_outcome(FORCE_FULL_WAITS, true);
    driver.clReleaseEvent(marker);
    return status;
}

static cl_int wait_for_events(cl_uint count, Events events)
{
    for (cl_uint i = 0; events && i < count; i++)
        release_through_event(events[i]);
    cl_int status = unforced.clWaitForEvents(count, events);
    if (!selects_call(FORCE_FULL_WAITS) || status != CL_SUCCESS || !events)
        return status;
    bool was_early = false;
    for (cl_uint i = 0; i < count; i++)
        was_early |= complete_wait(events[i]);
    shared->forced.early_other_waits += was_early;
    note_outcome(FORCE_FULL_WAITS, true);
    return status;
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t size, void *value,
                             size_t *size_needed)
{
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS)
        release_through_event(event);
    return unforced.clGetEventInfo(event, name, size, value, size_needed);
}

static cl_int flush(Queue queue)
{
    release_all_soon();
    return unforced.clFlush(queue);
}

static cl_int release_command_queue(Queue queue)
{
    release_queue(queue);
    return unforced.clReleaseCommandQueue(queue);
}

static cl_event create_user_event(cl_context context, cl_int *status)
{
    cl_event event = unforced.clCreateUserEvent(context, status);
    obstacles += event != NULL;
    return event;
}

static cl_int set_user_event(cl_event event, cl_int value)
{
    cl_int status = unforced.clSetUserEventStatus(event, value);
    obstacles -= status == CL_SUCCESS;
    return status;
}

typedef struct {
    EventCallback *function;
    void *data;
} AppCallback;

static void call_app_back(cl_event event, cl_int status, void *data)
{
    AppCallback *callback = data;
    callback->function(event, status, callback->data);
    free(callback);
    obstacles--;
}

static cl_int set_event_callback(cl_event event, cl_int moment, EventCallback *function, void *data)
{
    if (!function)
        return unforced.clSetEventCallback(event, moment, function, data);
    AppCallback *callback = malloc(sizeof *callback);
    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    *callback = (AppCallback){function, data};
    release_all_soon();
    obstacles++;
    cl_int status = unforced.clSetEventCallback(event, moment, call_app_back, callback);
    if (status != CL_SUCCESS) {
        obstacles--;
        free(callback);
    }
    return status;
}

/* A running kernel may wait for what the host stores in such memory. */
static void *allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size,
                             cl_uint alignment)
{
    obstacles += (flags & CL_MEM_SVM_ATOMICS) != 0;
    return unforced.clSVMAlloc(context, flags, size, alignment);
}

void install_forced_waits(cl_icd_dispatch *table)
{
    REPLACE(table, clFinish, finish);
    REPLACE(table, clWaitForEvents, wait_for_events);
    REPLACE(table, clGetEventInfo, get_event_info);
    REPLACE(table, clFlush, flush);
    REPLACE(table, clReleaseCommandQueue, release_command_queue);
    REPLACE(table, clCreateUserEvent, create_user_event);
    REPLACE(table, clSetUserEventStatus, set_user_event);
    REPLACE(table, clSetEventCallback, set_event_callback);
    REPLACE(table, clSVMAlloc, allocate_shared);
}
