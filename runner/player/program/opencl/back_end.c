/* Passes each entry to its function, and decides what a status means for the play. */
#include "player/program/opencl/opencl.h"

#include <stdio.h>

static cl_int (*const carry_out[ENTRY_TYPE_COUNT])(BackEnd *cl, const Entry *entry) = {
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

bool back_end_open(Play *play)
{
    const char *api = recording_facts(play->recording)->api;
    BackEnd *cl = play->back_end = arena_alloc(play->arena, sizeof *cl);
    cl->play = play;
    cl->objects = table_new(play->arena, sizeof(Object *));
    cl->last_call = cl->build_log = "";
    return is_empty(api) || text_equal(api, API_OPENCL) ||
           play_stop(play, PLAY_CANNOT, "the recording is of %s, and only OpenCL can be played",
                     api);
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

bool back_end_carry_out(Play *play, const Entry *entry)
{
    BackEnd *cl = play->back_end;
    EntryType type = entry->fields.type;
    if (type >= ENTRY_TYPE_COUNT || !carry_out[type])
        return true;
    cl->build_log = "";
    if (is_command(type) &&
        !goes_on(cl, NULL, make_room(cl, object_find(cl, entry->fields.parent, ENTRY_QUEUE))))
        return false;
    cl_int status = carry_out[type](cl, entry);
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

bool back_end_finish(Play *play)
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

bool back_end_conclude(Play *play)
{
    BackEnd *cl = play->back_end;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; !status && i < cl->buffers.count; i++)
        status = buffer_get(cl, cl->buffers.items[i]->id, &(Object *){NULL});
    return goes_on(cl, NULL, status);
}

bool back_end_read_back(Play *play, EntryNumber read, Bytes *bytes)
{
    BackEnd *cl = play->back_end;
    const Transfer *transfer = transfer_of(cl, read);
    *bytes = transfer ? (Bytes){transfer->memory, transfer->size} : (Bytes){0};
    return goes_on(cl, NULL, wait_for_command(cl, read));
}

void back_end_forget_read(Play *play, EntryNumber read)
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

bool back_end_read(Play *play, ObjectId buffer, void *target)
{
    return goes_on(play->back_end, NULL, read_whole_buffer(play->back_end, buffer, target));
}

bool back_end_write(Play *play, ObjectId buffer, const void *source)
{
    return goes_on(play->back_end, NULL, write_whole_buffer(play->back_end, buffer, source));
}
