#include "probe/cuda_driver/record/waits.h"

#include "probe/cuda_driver/record/transfers.h"

static void name_stream(Wait *wait, const Stream *stream)
{
    clock_add(&wait->named, (Point){stream->number, stream->accepted});
    clock_add_stream(&wait->covered, stream, stream->accepted);
}

void cover_stream(Wait *wait, Stream *stream)
{
    wait->context = stream->context->handle;
    wait->stream = stream->number;
    name_stream(wait, stream);
    for (const Stream *other = streams; other && stream->handle == CU_STREAM_LEGACY;
         other = other->next) {
        if (!wait_for_each_other(stream, other) ||
            clock_covers(&wait->covered, (Point){other->number, other->accepted}) ||
            other->accepted <= other->ended)
            continue;
        name_stream(wait, other);
        wait->is_implied = true;
    }
}

/* The entry names one stream as a whole, which spares the list in an app that has only one. */
void cover_context(Wait *wait, Context *context)
{
    if (!context)
        return;
    wait->context = context->handle;
    for (const Stream *stream = streams; stream; stream = stream->next) {
        if (stream->context != context)
            continue;
        if (stream->id && !wait->named.count)
            wait->stream = stream->number;
        name_stream(wait, stream);
    }
}

static void send_wait(Wait *wait)
{
    static uint64_t list[LONGEST_SENT_LIST];
    const Stream *stream = stream_numbered(wait->stream);
    Outgoing entry = {.fields = {ENTRY_WAIT, .parent = stream ? stream->id : 0}, .list = list};
    FOR_EACH (point, wait->named) {
        if (point->stream == wait->stream && wait->is_query && stream &&
            stream->sent != point->command)
            entry.fields.parent = 0; /* Another thread has added to the stream since. */
        if (point->stream == wait->stream && entry.fields.parent)
            continue;
        if (entry.list_count < LONGEST_SENT_LIST)
            list[entry.list_count++] = point->command;
        else
            note_unsupported("more than 4,096 busy streams");
    }
    if (session.is_in_window && (entry.fields.parent || entry.list_count))
        wait->entry = send_entry(&entry);
}

void begin_wait(Wait *wait)
{
    if (!wait->is_query && (wait->named.count || !wait->is_implied))
        send_wait(wait);
}

static void free_wait(Wait *wait)
{
    clock_free(&wait->named);
    clock_free(&wait->covered);
}

void send_context_wait(Context *context)
{
    Wait wait = {.is_implied = true};
    cover_context(&wait, context);
    begin_wait(&wait);
    free_wait(&wait);
}

/* Data that is taken too early would be wrong, so the probe makes sure of an implied wait. */
void learn_of_end(const Clock *ended, bool is_implied)
{
    for (Point transfer; is_implied && (transfer = transfer_covered_by(ended)).command;)
        finish_transfer(transfer);
    settle_transfers(ended);
    FOR_EACH (point, *ended)
        if (!has_ended(*point))
            stream_numbered(point->stream)->ended = point->command;
    retire_streams();
}

void break_context(Context *context)
{
    if (!context)
        return;
    context->is_broken = true;
    for (const Stream *stream = streams; stream; stream = stream->next)
        if (stream->context == context)
            abandon_transfers(stream->number, 0);
}

void note_sticky_error(CUresult status)
{
    Context *context = calling_context();
    if (!context)
        return;
    Wait wait = {0};
    cover_context(&wait, context);
    send_wait(&wait);
    note_status(wait.entry, status, "a wait");
    free_wait(&wait);
    break_context(context);
}

static void conclude(Wait *wait, const DriverCall *call, CUresult status)
{
    if (status == CUDA_ERROR_NOT_READY)
        return;
    if (wait->is_query && !status && wait->named.count)
        send_wait(wait);
    if (!status) {
        learn_of_end(&wait->covered, wait->is_implied);
    } else if (!wait->entry) {
        if (!wait->is_query || cuda_error_is_sticky(status))
            note_failure(call, status);
    } else if (known_context(wait->context)) {
        note_status(wait->entry, status, call->function->name);
        if (cuda_error_is_sticky(status))
            break_context(known_context(wait->context));
    }
}

CUresult end_wait(Wait *wait, const DriverCall *call, CUresult status)
{
    SCOPED_LOCK(is_locked);
    if (is_locked)
        conclude(wait, call, status);
    free_wait(wait);
    return status;
}

static CUresult wait_for_whole_context(const DriverCall *call, CUcontext handle)
{
    Wait wait = {0};
    {
        SCOPED_LOCK(is_locked);
        if (is_locked && !has_driver_ended()) {
            cover_context(&wait, handle ? known_context(handle) : calling_context());
            begin_wait(&wait);
        }
    }
    return end_wait(&wait, call,
                    call_with_work(call, &(Work){WORK_WAIT_FOR_CONTEXT, .context = handle}));
}

CUresult wait_for_current_context(DriverCall *call)
{
    return wait_for_whole_context(call, NULL);
}

CUresult wait_for_context(DriverCall *call)
{
    return wait_for_whole_context(call, call->words[0].pointer);
}

static void begin_stream_wait(Wait *wait, CUstream handle)
{
    SCOPED_LOCK(is_locked);
    Stream *stream = is_locked ? stream_of(handle) : NULL;
    if (!stream || is_being_captured(handle))
        return;
    cover_stream(wait, stream);
    begin_wait(wait);
}

CUresult wait_for_stream(DriverCall *call)
{
    Wait wait = {0};
    Work work = {WORK_WAIT_FOR_STREAM, .stream = stream_of_call(call)};
    begin_stream_wait(&wait, work.stream);
    return end_wait(&wait, call, call_with_work(call, &work));
}

CUresult query_stream(DriverCall *call)
{
    Wait wait = {.is_query = true};
    begin_stream_wait(&wait, stream_of_call(call));
    return end_wait(&wait, call, call_driver(call));
}
