/* Records events: where they are recorded, and who waits for them. */
#include "probe/cuda_driver/record/commands.h"
#include "probe/cuda_driver/record/waits.h"

/* An event that was never recorded, or was last recorded before the window, has none of these. */
typedef struct {
    Point marker;
    Clock earlier;
} Event;

static void free_event(void *event)
{
    clock_free(&((Event *)event)->earlier);
    free(event);
}

static void describe_record(Command *command, void *recorded)
{
    Event *event = recorded;
    event->marker = (Point){command->stream_number, command_send_marker(command)};
    clock_merge(&event->earlier, &command->stream->follows);
    clock_merge(&event->earlier, &command->follows);
}

static void keep_event(CUevent handle, Event *recorded)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked)
        return;
    const Stream *stream = stream_numbered(recorded->marker.stream);
    Event *event = stream && recorded->marker.command ? copy_of(recorded, sizeof *event) : NULL;
    if (!event) {
        handle_drop(handle_find(HANDLE_EVENT, handle));
        return;
    }
    *recorded = (Event){0};
    handle_add((Handle){HANDLE_EVENT, handle, event, stream->context, .free_object = free_event});
}

CUresult record_event(DriverCall *call)
{
    Command command = {call, .work = {WORK_RECORD_EVENT, .event = call->words[0].pointer}};
    Event recorded = {0};
    CUresult status = run_command(&command, describe_record, &recorded);
    if (!status)
        keep_event(command.work.event, &recorded);
    clock_free(&recorded.earlier);
    return status;
}

BEFORE_CALL(destroy_event)
{
    handle_drop(handle_find(HANDLE_EVENT, call->words[0].pointer));
}

/* Even with nothing to wait for, a barrier in the legacy stream orders the blocking streams. */
static void describe_barrier(Command *command, void *handle)
{
    const Event *event = handle_object(HANDLE_EVENT, handle);
    if (event)
        command_follow(command, event->marker, &event->earlier);
    if (command->named.count)
        command_send(command, &(Outgoing){.fields.type = ENTRY_BARRIER});
}

CUresult add_barrier(DriverCall *call)
{
    Command command = {call, .work = {WORK_BARRIER, .event = call->words[1].pointer}};
    return run_command(&command, describe_barrier, command.work.event);
}

static void begin_event_wait(Wait *wait, const Word *handles, size_t count)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked || has_driver_ended())
        return;
    for (size_t i = 0; i < count; i++) {
        const Handle *handle = handle_find(HANDLE_EVENT, handles[i].pointer);
        if (!handle)
            continue;
        const Event *event = handle->object;
        wait->context = handle->context->handle;
        clock_add(&wait->named, event->marker);
        clock_add(&wait->covered, event->marker);
        clock_merge(&wait->covered, &event->earlier);
    }
    begin_wait(wait);
}

CUresult wait_for_event(DriverCall *call)
{
    Wait wait = {0};
    Work work = {WORK_WAIT_FOR_EVENT, .event = call->words[0].pointer};
    begin_event_wait(&wait, call->words, 1);
    return end_wait(&wait, call, call_with_work(call, &work));
}

CUresult query_event(DriverCall *call)
{
    Wait wait = {.is_query = true};
    begin_event_wait(&wait, call->words, 1);
    return end_wait(&wait, call, call_driver(call));
}

/* Two events have a time between them only once both have ended. */
CUresult time_events(DriverCall *call)
{
    Wait wait = {.is_query = true};
    begin_event_wait(&wait, call->words + 1, 2);
    return end_wait(&wait, call, call_driver(call));
}
