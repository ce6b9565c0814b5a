/* An event on each launch would halve the speed of small ones, and with none a long queue would
 * look like a hang. So commands get events at intervals, and each gets one where they are slow. */
#include "player/program/opencl/opencl.h"

#include "base/clock.h"

enum {
    EVENT_INTERVAL = 16,
    MOST_PENDING_COMMANDS = 512,
    MOST_PENDING_BYTES = 64 << 20,
    COMMANDS_AFTER_SLOW_ONE = 64
};
static const double slow_seconds = 0.02;

static Pending *pending_at(BackEnd *cl, size_t index)
{
    return &cl->pending[(cl->first_pending + index) % MOST_PENDING];
}

Pending *pending_of(BackEnd *cl, EntryNumber entry)
{
    for (size_t i = cl->pending_count; i-- && pending_at(cl, i)->entry >= entry;)
        if (pending_at(cl, i)->entry == entry && pending_at(cl, i)->event)
            return pending_at(cl, i);
    return NULL;
}

static void drop_ended(BackEnd *cl)
{
    while (cl->pending_count && !pending_at(cl, 0)->event) {
        const Pending *oldest = pending_at(cl, 0);
        cl->play->progress->ended_entry = oldest->entry;
        cl->play->progress->ended_launch = oldest->launch;
        cl->pending_commands -= oldest->commands;
        cl->first_pending = (cl->first_pending + 1) % MOST_PENDING;
        cl->pending_count--;
    }
}

/* The memory of a command that failed is kept, since the driver may not be done with it. */
static cl_int wait_for_pending(BackEnd *cl, Pending *pending)
{
    double began = monotonic_seconds();
    cl->play->progress->awaited_entry = pending->entry;
    cl_int status = CALL(cl, clWaitForEvents, 1, &pending->event);
    if (monotonic_seconds() - began > slow_seconds)
        cl->slow_commands_left = COMMANDS_AFTER_SLOW_ONE;
    if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
        cl_int cause = 0;
        cl->api.clGetEventInfo(pending->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof cause,
                               &cause, NULL);
        status = cause < 0 ? cause : status;
    }
    cl->api.clReleaseEvent(pending->event);
    pending->event = NULL;
    if (!status) {
        free(pending->memory);
        cl->play->progress->awaited_entry = 0;
    }
    cl->pending_bytes -= pending->memory_bytes;
    cl->play->progress->steps++;
    return status;
}

/* They are waited for one by one, so that the progress shows. A NULL queue stands for all. */
static cl_int wait_up_to(BackEnd *cl, cl_command_queue queue, EntryNumber last)
{
    for (size_t i = 0; i < cl->pending_count && pending_at(cl, i)->entry <= last;) {
        Pending *pending = pending_at(cl, i);
        bool is_due = pending->event && (!queue || pending->queue == queue);
        cl_int status = is_due ? wait_for_pending(cl, pending) : CL_SUCCESS;
        if (status)
            return status;
        if (i == 0 && !pending->event)
            drop_ended(cl);
        else
            i++;
    }
    return CL_SUCCESS;
}

cl_int wait_for_command(BackEnd *cl, EntryNumber entry)
{
    Pending *pending = pending_of(cl, entry);
    if (!pending)
        return CL_SUCCESS;
    if (!pending->is_out_of_order)
        return wait_up_to(cl, pending->queue, entry);
    cl_int status = wait_for_pending(cl, pending);
    if (!status)
        drop_ended(cl);
    return status;
}

cl_int wait_for_events(BackEnd *cl, const Object *queue)
{
    return wait_up_to(cl, queue->handle, LAST_ENTRY);
}

cl_int finish_queue(BackEnd *cl, const Object *queue)
{
    cl_int status = wait_for_events(cl, queue);
    if (status)
        return status;
    cl->play->progress->awaited_entry = cl->play->progress->entry;
    if ((status = CALL(cl, clFinish, queue->handle)))
        return status;
    cl->play->progress->awaited_entry = 0;
    if (queue == cl->busy_queue) {
        cl->busy_queue = NULL;
        cl->commands_without_event = 0;
    }
    if (!cl->busy_queue && !cl->pending_count) {
        cl->play->progress->ended_entry = cl->play->progress->entry;
        cl->play->progress->ended_launch = cl->play->progress->launch;
    }
    return CL_SUCCESS;
}

cl_int finish_all(BackEnd *cl)
{
    cl_int status = wait_up_to(cl, NULL, LAST_ENTRY);
    return status || !cl->busy_queue ? status : finish_queue(cl, cl->busy_queue);
}

cl_int make_room(BackEnd *cl, Object *queue)
{
    cl_int status = CL_SUCCESS;
    /* A command may wait for one of another queue only once that queue has been flushed. */
    if (cl->busy_queue && cl->busy_queue != queue)
        status = cl->play->keeps_order ? CALL(cl, clFlush, cl->busy_queue->handle) : finish_all(cl);
    while (!status && cl->pending_count &&
           (cl->pending_count == MOST_PENDING || cl->pending_commands > MOST_PENDING_COMMANDS ||
            cl->pending_bytes > MOST_PENDING_BYTES))
        status = wait_up_to(cl, NULL, pending_at(cl, 0)->entry);
    return status;
}

bool wants_event(const BackEnd *cl, const Object *queue, const Entry *entry)
{
    return cl->commands_without_event + 1 >= EVENT_INTERVAL || cl->slow_commands_left ||
           queue->is_out_of_order || is_awaited(cl->play, entry->number);
}

void add_pending(BackEnd *cl, Object *queue, const Entry *entry, cl_event event, void *memory)
{
    cl->busy_queue = queue;
    cl->commands_without_event++;
    if (!event)
        return;
    Pending *pending = pending_at(cl, cl->pending_count++);
    *pending = (Pending){.entry = entry->number,
                         .launch = entry->launch,
                         .queue = queue->handle,
                         .is_out_of_order = queue->is_out_of_order,
                         .event = event,
                         .commands = cl->commands_without_event,
                         .memory = memory,
                         .memory_bytes = memory ? entry->data.size + entry->fields.size : 0};
    cl->pending_commands += pending->commands;
    cl->pending_bytes += pending->memory_bytes;
    cl->commands_without_event = 0;
    cl->slow_commands_left -= cl->slow_commands_left > 0;
}

cl_int repeat_wait(BackEnd *cl, const Entry *entry)
{
    if (!cl->play->keeps_order)
        return entry->fields.parent || entry->status ? finish_all(cl) : CL_SUCCESS;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; !status && i < entry->list_count; i++)
        status = wait_for_command(cl, entry->list[i]);
    const Object *queue = object_find(cl, entry->fields.parent, ENTRY_QUEUE);
    return status || !queue ? status : finish_queue(cl, queue);
}
