/* Passes each entry to its function, and decides what a status means for the play. */
#include "player/program/opencl/opencl.h"

#include "values/kernel_hints.h"

#include <stdio.h>

static cl_int (*const carriers[ENTRY_TYPE_COUNT])(BackEnd *cl, const Entry *entry) = {
    [ENTRY_CONTEXT] = make_context,   [ENTRY_QUEUE] = make_queue,
    [ENTRY_SOURCE] = make_program,    [ENTRY_BINARY] = make_program,
    [ENTRY_BUILD] = build_program,    [ENTRY_COMPILE] = build_program,
    [ENTRY_LINK] = link_program,      [ENTRY_KERNEL] = make_kernel,
    [ENTRY_ARGUMENT] = set_argument,  [ENTRY_BUFFER] = make_buffer,
    [ENTRY_CONTENTS] = set_contents,  [ENTRY_WRITE] = enqueue_command,
    [ENTRY_READ] = enqueue_command,   [ENTRY_FILL] = enqueue_command,
    [ENTRY_COPY] = enqueue_command,   [ENTRY_MAP] = enqueue_command,
    [ENTRY_UNMAP] = enqueue_command,  [ENTRY_LAUNCH] = enqueue_command,
    [ENTRY_MARKER] = enqueue_command, [ENTRY_BARRIER] = enqueue_command,
    [ENTRY_WAIT] = repeat_wait,       [ENTRY_RELEASE] = release_object,
};

static bool open_opencl(Play *play)
{
    BackEnd *cl = play->back_end = arena_alloc(play->arena, sizeof *cl);
    cl->play = play;
    cl->objects = table_new(play->arena, sizeof(Object *));
    cl->last_call = cl->build_log = "";
    return true;
}

static const char *failure_text(BackEnd *cl, cl_int status)
{
    snprintf(cl->failure, sizeof cl->failure, "%s failed with %s", cl->last_call,
             status_text(status).text);
    return cl->failure;
}

/* `entry` is the one whose own call gave the status, or NULL. */
static bool goes_on(BackEnd *cl, const Entry *entry, cl_int status)
{
    Play *play = cl->play;
    if (cl->exceeds_limit && play->stop.ending)
        play->stop.limit = play->stop.text;
    if (!status || play->stop.ending)
        return !play->stop.ending;
    const char *failure = failure_text(cl, status);
    const char *lack = lack_behind(cl, entry, status);
    if (lack)
        play_stop(play, PLAY_CANNOT, "%s, since %s", failure, lack);
    else
        play_stop(play,
                  entry && is_about_program(entry->fields.type) ? PLAY_BUILD_FAILED
                                                                : PLAY_CALL_FAILED,
                  "%s", failure);
    play->stop.limit = lack && cl->exceeds_limit ? play->stop.text : NULL;
    play->stop.status = status;
    play->stop.log = cl->build_log;
    return false;
}

static cl_int check_zones_of_command(BackEnd *cl, const Entry *entry)
{
    SCOPED_ARENA(scratch);
    cl_int status = CL_SUCCESS;
    FOR_EACH (id, buffers_of_command(&scratch, cl->play->state, entry)) {
        const Object *buffer = object_find(cl, *id, ENTRY_BUFFER);
        if (buffer && !status)
            status = check_guard_zones(cl, buffer);
    }
    return status;
}

static bool carry_out(Play *play, const Entry *entry)
{
    BackEnd *cl = play->back_end;
    EntryType type = entry->fields.type;
    if (type >= ENTRY_TYPE_COUNT || !carriers[type])
        return true;
    cl->build_log = "";
    if (is_command(type) &&
        !goes_on(cl, NULL, make_room(cl, object_find(cl, entry->fields.parent, ENTRY_QUEUE))))
        return false;
    cl_int status = carriers[type](cl, entry);
    bool waits = !status && is_command(type) && play->options.waits_for_each;
    if (waits)
        status = finish_all(cl);
    if (entry->status && !play->stop.ending) {
        play->repeated_failure = status ? failure_text(cl, status) : NULL;
        int32_t statuses[] = {entry->status, status};
        play->notify(play, NOTICE_REPEATED_CALL, entry->number, BYTES_OF(statuses),
                     bytes_of_text(cl->build_log));
        return true;
    }
    return goes_on(cl, entry, status) && (!waits || !play->options.guard_bytes ||
                                          goes_on(cl, NULL, check_zones_of_command(cl, entry)));
}

static bool finish(Play *play)
{
    BackEnd *cl = play->back_end;
    bool has_worked = play->progress->entry > cl->checked_entry;
    cl_int status = finish_all(cl);
    for (size_t i = 0; has_worked && play->options.guard_bytes && !status && i < cl->buffers.count;
         i++)
        status = check_guard_zones(cl, cl->buffers.items[i]);
    cl->checked_entry = play->progress->entry;
    return goes_on(cl, NULL, status);
}

static bool conclude(Play *play)
{
    BackEnd *cl = play->back_end;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; !status && i < cl->buffers.count; i++)
        status = buffer_get(cl, cl->buffers.items[i]->id, &(Object *){NULL});
    return goes_on(cl, NULL, status);
}

static bool read_back(Play *play, EntryNumber read, Bytes *bytes)
{
    BackEnd *cl = play->back_end;
    const Transfer *transfer = transfer_of(cl, read);
    *bytes = transfer ? (Bytes){transfer->memory, transfer->size} : (Bytes){0};
    return goes_on(cl, NULL, wait_for_command(cl, read));
}

static void forget_read(Play *play, EntryNumber read)
{
    BackEnd *cl = play->back_end;
    Transfer *transfer = transfer_of(cl, read);
    if (!transfer || transfer->is_map)
        return;
    Pending *pending = pending_of(cl, read);
    if (pending) {
        pending->memory = transfer->memory;
        cl->pending_bytes += pending->memory_bytes = transfer->size;
    } else {
        free(transfer->memory);
    }
    transfer_remove(cl, transfer);
}

static bool read_ranges(Play *play, ObjectId buffer, ByteRanges ranges, void *target)
{
    FOR_EACH (range, ranges) {
        if (!goes_on(play->back_end, NULL, read_range(play->back_end, buffer, *range, target)))
            return false;
        target = (char *)target + range->size;
    }
    return true;
}

static bool write_ranges(Play *play, ObjectId buffer, ByteRanges ranges, const void *source)
{
    FOR_EACH (range, ranges) {
        if (!goes_on(play->back_end, NULL, write_range(play->back_end, buffer, *range, source)))
            return false;
        source = (const char *)source + range->size;
    }
    return true;
}

static KernelHabits habits_of_source(Play *play, const KernelState *kernel)
{
    (void)play;
    ValueHints hints = hints_of_kernel(kernel->program, kernel->name);
    return (KernelHabits){hints, hints.uses_atomics, hints.uses_atomics};
}

const BackEndRow opencl_back_end = {.open = open_opencl,
                                    .carry_out = carry_out,
                                    .finish = finish,
                                    .conclude = conclude,
                                    .read_back = read_back,
                                    .forget_read = forget_read,
                                    .read = read_ranges,
                                    .write = write_ranges,
                                    .arguments = argument_lines,
                                    .habits = habits_of_source};
