#include "probe/opencl/record/commands.h"

#include <stdlib.h>

/* A call that has been in the driver for so long has enqueued its command, and is only waiting. The
 * shorter time is for a thread that this call may be waiting for, as with a user event. */
enum { LONGEST_TURN_MS = 5000, SHORTER_TURN_MS = 200 };

static uint64_t turns_given;
static size_t turns_held;
static bool is_window_due;

void forget_commands(void)
{
    turns_held = 0;
    is_window_due = false;
    forget_host_buffers();
}

static bool begins_window(const RecordedCommand *command)
{
    if (session.is_in_window || is_in_callback())
        return false;
    if (command->entry.fields.type == ENTRY_LAUNCH && !is_window_due)
        is_window_due = window_begins_with_next_launch();
    return is_window_due;
}

static bool must_wait(const RecordedCommand *command, const QueuePart *queue)
{
    if (queue->turn && pthread_equal(queue->thread, pthread_self()))
        return false; /* This is a callback from within the thread's own call. */
    return begins_window(command) ? turns_held : queue->turn;
}

/* The driver must get a queue's commands in the order of their entries, so only one thread at a
 * time may be between the two. A window begins when no thread is. */
static void take_turn(RecordedCommand *command, QueuePart *queue)
{
    uint64_t awaited = UINT64_MAX;
    struct timespec deadline;
    while (must_wait(command, queue)) {
        bool is_needed = session.is_incomplete || is_in_callback();
        if (awaited != queue->turn)
            deadline = deadline_after(is_needed ? SHORTER_TURN_MS : LONGEST_TURN_MS);
        awaited = queue->turn;
        if (!session_sleep(&deadline) && awaited == queue->turn)
            break;
    }
    if (is_window_due && begins_window(command))
        begin_window();
    turns_held += !queue->turn;
    queue->turn = command->turn = ++turns_given;
    queue->thread = pthread_self();
}

static void end_turn(const RecordedCommand *command, QueuePart *queue)
{
    if (queue->turn != command->turn)
        return;
    queue->turn = 0;
    turns_held--;
    session_wake();
}

static bool find_waits(RecordedCommand *command)
{
    WaitList *waits = &command->pending.waits;
    if (!command->wait_count)
        return true;
    if (!command->wait_handles || command->wait_count > LONGEST_SENT_LIST ||
        !(waits->events = calloc(command->wait_count, sizeof(Object *))))
        return false;
    for (cl_uint i = 0; i < command->wait_count; i++) {
        Object *event = object_of(command->wait_handles[i], OBJECT_EVENT);
        if (event)
            waits->events[waits->count++] = object_hold(event);
        else if (!session.is_incomplete)
            return false;
    }
    return true;
}

bool command_open(RecordedCommand *command)
{
    Object *queue = object_of(command->handle, OBJECT_QUEUE);
    if (!queue || !find_waits(command))
        return false;
    command->pending.queue = object_hold(queue);
    take_turn(command, &queue->queue);
    command->pending.barrier = queue->queue.barrier;
    return command->is_open = true;
}

Object *command_buffer(RecordedCommand *command, cl_mem handle)
{
    Object *buffer = object_of(handle, OBJECT_BUFFER);
    if (!buffer || (session.is_in_window && !buffer->id))
        return NULL;
    return command->buffers[command->buffers[0] != NULL] = object_hold(buffer);
}

void command_send(RecordedCommand *command)
{
    static uint64_t list[LONGEST_SENT_LIST];
    Outgoing *entry = &command->entry;
    if (!session.is_in_window) {
        if (entry->fields.type == ENTRY_LAUNCH)
            count_launch_before_window();
        command->is_covered = true;
        return;
    }
    entry->fields.parent = command->pending.queue->id;
    entry->list = list;
    entry->list_count = 0;
    for (size_t i = 0; i < command->pending.waits.count; i++)
        if (command->pending.waits.events[i]->event.command)
            list[entry->list_count++] = command->pending.waits.events[i]->event.command;
    command->pending.number = send_entry(entry);
    command->is_covered = command->pending.number;
}

static void follow_event(const RecordedCommand *command)
{
    Object *event = object_new(OBJECT_EVENT, command->pending.queue);
    if (!event)
        return;
    event->event = (EventPart){command->pending.number, command->pending.barrier, false};
    object_set_handle(event, *command->event);
}

static void accepted(RecordedCommand *command)
{
    Pending pending = command->pending;
    QueuePart *queue = &pending.queue->queue;
    if (command->overwritten)
        command->overwritten->buffer.is_untouched = false;
    if (command->event && *command->event)
        follow_event(command);
    if (!pending.number)
        return;
    if (pending.number > queue->accepted)
        queue->accepted = pending.number;
    if (command->is_barrier && queue->is_out_of_order)
        queue->barrier = pending.number;
    add_pending_command(pending);
    command->pending = (Pending){.queue = pending.queue};
    if (command->entry.fields.flags & FLAG_BLOCKING && !command->is_early) {
        mark_command_ended(pending.queue, pending.number, pending.barrier);
        settle_ended();
    }
}

void command_close(RecordedCommand *command, cl_int status)
{
    if (command->pending.number || !command->is_covered)
        note_status(command->pending.number, status, command->function);
    /* The errors from CL_INVALID_VALUE on say that the driver did nothing. */
    if (command->entry.fields.flags & FLAG_BLOCKING && status != CL_SUCCESS &&
        status > CL_INVALID_VALUE)
        abandon_pending();
    if (command->is_open && status == CL_SUCCESS)
        accepted(command);
    if (command->is_open)
        end_turn(command, &command->pending.queue->queue);
    if (command->entry.fields.flags & FLAG_BLOCKING && command->entry.fields.type != ENTRY_WRITE)
        watch_read_only_buffers();
    snapshot_drop(&command->pending.source);
    wait_list_free(&command->pending.waits);
    FOR_EACH_ROW (buffer, command->buffers)
        object_let_go(*buffer);
    object_let_go(command->pending.queue);
}

cl_int command_returned(RecordedCommand *command, cl_int status)
{
    SCOPED_LOCK(is_locked);
    if (is_locked)
        command_close(command, status);
    return status;
}

/* With a user event, which makes a recording incomplete, this wait might never end. */
void wait_for_predecessors(RecordedCommand *command)
{
    if (is_in_callback())
        note_unsupported("a callback that passes on data which a read has yet to give");
    if (session.is_incomplete)
        return;
    Object *queue = command->pending.queue;
    own_wait_begins();
    if ((!queue->queue.is_out_of_order || queue->queue.barrier) &&
        onward.clFinish(command->handle) == CL_SUCCESS)
        mark_queue_ended(queue, queue->queue.accepted);
    if (command->wait_count &&
        onward.clWaitForEvents(command->wait_count, command->wait_handles) == CL_SUCCESS)
        for (size_t i = 0; i < command->pending.waits.count; i++)
            mark_event_ended(command->pending.waits.events[i]);
    own_wait_ends();
    settle_ended();
}

bool have_all_commands_ended(void)
{
    FOR_EACH_QUEUE (queue)
        if (queue->queue.ended_through < queue->queue.accepted)
            return false;
    return !turns_held;
}
