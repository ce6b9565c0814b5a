#include "probe/opencl/record/pending.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PENDING = 16384 };

/* These are sorted by their numbers. A command waits only for earlier ones. */
static Pending pending[MOST_PENDING];
static size_t pending_count;
static bool watches_no_writes;

void wait_list_free(WaitList *list)
{
    for (size_t i = 0; i < list->count; i++)
        object_let_go(list->events[i]);
    free(list->events);
    *list = (WaitList){0};
}

static void discard(Pending *command)
{
    snapshot_drop(&command->source);
    wait_list_free(&command->waits);
    object_let_go(command->queue);
}

/* An app need never learn of a write's end, so such commands can pile up. */
static void discard_older_half(void)
{
    for (size_t i = 0; i < MOST_PENDING / 2; i++) {
        if (pending[i].target)
            note_unsupported("a read that the app did not wait for within 8,192 transfers");
        discard(&pending[i]);
    }
    pending_count -= MOST_PENDING / 2;
    memmove(pending, pending + MOST_PENDING / 2, pending_count * sizeof *pending);
}

static bool tells_of_others(const Pending *command)
{
    if (command->queue->queue.is_out_of_order)
        return true;
    for (size_t i = 0; i < command->waits.count; i++)
        if (command->waits.events[i]->parent != command->queue)
            return true;
    return false;
}

void add_pending_command(Pending command)
{
    bool waits = command.waits.count || command.follows_all || command.first_part;
    if (!command.target && !command.source.copy &&
        !(waits && pending_count && tells_of_others(&command))) {
        wait_list_free(&command.waits);
        return;
    }
    if (pending_count == MOST_PENDING)
        discard_older_half();
    size_t place = pending_count++;
    for (; place && pending[place - 1].number > command.number; place--)
        pending[place] = pending[place - 1];
    pending[place] = command;
    object_hold(command.queue);
}

bool has_pending_commands(void)
{
    return pending_count;
}

static int compare_numbers(const void *number, const void *command)
{
    EntryNumber a = *(const EntryNumber *)number, b = ((const Pending *)command)->number;
    return (a > b) - (a < b);
}

static void mark_one(EntryNumber number)
{
    Pending *found = bsearch(&number, pending, pending_count, sizeof *pending, compare_numbers);
    if (found)
        found->has_ended = true;
}

void mark_queue_ended(Object *queue, EntryNumber last)
{
    if (last > queue->queue.ended_through)
        queue->queue.ended_through = last;
}

void mark_command_ended(Object *queue, EntryNumber command, EntryNumber barrier)
{
    if (!queue->queue.is_out_of_order) {
        mark_queue_ended(queue, command);
        return;
    }
    mark_one(command);
    mark_one(barrier);
}

void mark_event_ended(Object *event)
{
    mark_command_ended(event->parent, event->event.command, event->event.barrier);
}

static void compare_source(Pending *write)
{
    size_t offset;
    if (session.is_incomplete || watches_no_writes ||
        !snapshot_find_change(&write->source, &offset))
        return;
    send_entry(
        &(Outgoing){.fields = {ENTRY_HOST_CHANGE, write->buffer, .offset = write->offset + offset,
                               .refers_to = write->number}});
    snapshot_drop(&write->source);
}

static void settle(Pending *command)
{
    compare_source(command);
    if (command->target && !command->is_unread)
        send_entry(&(Outgoing){.fields = {ENTRY_READ_BACK, .refers_to = command->number},
                               .data = command->target,
                               .data_size = command->target_size,
                               .read = command->is_safe ? NULL : read_app_memory});
    discard(command);
}

void settle_ended(void)
{
    for (size_t i = pending_count; i--;) {
        Pending *command = &pending[i];
        if (!command->has_ended && command->number > command->queue->queue.ended_through)
            continue;
        command->has_ended = true;
        mark_one(command->barrier);
        for (size_t part = i; command->first_part && part--;)
            if (pending[part].number >= command->first_part &&
                pending[part].queue == command->queue)
                pending[part].has_ended = true;
        if (command->follows_all)
            mark_queue_ended(command->queue, command->number);
        for (size_t wait = 0; wait < command->waits.count; wait++)
            mark_event_ended(command->waits.events[wait]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < pending_count; i++)
        if (pending[i].has_ended)
            settle(&pending[i]);
        else if (kept++ != i)
            pending[kept - 1] = pending[i];
    pending_count = kept;
}

void compare_pending_writes(void)
{
    for (size_t i = 0; i < pending_count; i++)
        compare_source(&pending[i]);
}

void stop_watching_writes(EntryNumber last)
{
    for (size_t i = 0; i < pending_count && pending[i].number <= last; i++) {
        compare_source(&pending[i]);
        snapshot_drop(&pending[i].source);
    }
}

void never_watch_writes(void)
{
    watches_no_writes = true;
}

void abandon_pending(void)
{
    for (size_t i = 0; i < pending_count; i++)
        discard(&pending[i]);
    pending_count = 0;
}

bool is_awaited(const void *address, size_t size)
{
    for (size_t i = 0; i < pending_count; i++)
        if (pending[i].target &&
            ranges_overlap(address, size, pending[i].target, pending[i].target_size))
            return true;
    return false;
}

/* The app never gets to see what an earlier read puts there, so that read has no read-back. */
void driver_takes_memory(const void *address, size_t size)
{
    for (Pending *command = pending; command < pending + pending_count; command++) {
        if (ranges_overlap(address, size, command->target, command->target_size))
            command->target = NULL;
        if (ranges_overlap(address, size, command->source.address, command->source.size)) {
            compare_source(command);
            snapshot_drop(&command->source);
        }
    }
}

void forget_pending(void)
{
    pending_count = 0;
}
