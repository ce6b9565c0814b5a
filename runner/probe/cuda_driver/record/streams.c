#include "probe/cuda_driver/record/transfers.h"

/* We do not see threads end, so idle per-thread streams are released when there are many. */
enum { MOST_IDLE_THREADS = 64 };

Stream *streams;
unsigned open_captures;
static bool has_captured;

static Stream *add_stream(Stream stream)
{
    static uint64_t numbers_given;
    stream.number = ++numbers_given;
    Stream **end = &streams;
    while (*end)
        end = &(*end)->next;
    return *end = copy_of(&stream, sizeof stream);
}

static Stream *default_stream(CUstream handle)
{
    Context *context = calling_context();
    uintptr_t thread = handle == CU_STREAM_PER_THREAD ? thread_number() : 0;
    if (!context)
        return NULL;
    for (Stream *stream = streams; stream; stream = stream->next)
        if (stream->handle == handle && stream->context == context && stream->thread == thread)
            return stream;
    return add_stream(
        (Stream){.context = context, .handle = handle, .thread = thread, .is_blocking = true});
}

Stream *stream_of(CUstream handle)
{
    if (handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD)
        return default_stream(handle);
    for (Stream *stream = streams; stream; stream = stream->next)
        if (stream->handle == handle)
            return stream->context->is_broken || has_driver_ended() ? NULL : stream;
    return NULL;
}

Stream *stream_numbered(uint64_t number)
{
    for (Stream *stream = streams; stream; stream = stream->next)
        if (stream->number == number)
            return stream->context->is_broken ? NULL : stream;
    return NULL;
}

ObjectId queue_id(Stream *stream)
{
    if (!stream->id)
        stream->id = send_new_object(
            (Outgoing){.fields = {ENTRY_QUEUE, .parent = context_id(stream->context)}});
    return stream->id;
}

/* A stream may join a capture by waiting for an event, so the driver is asked. */
bool is_being_captured(CUstream handle)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return has_captured && handle != CU_STREAM_LEGACY &&
           !cuda.cuStreamIsCapturing(handle, &status) && status != CU_STREAM_CAPTURE_STATUS_NONE;
}

bool wait_for_each_other(const Stream *first, const Stream *second)
{
    return first->context == second->context && first->is_blocking && second->is_blocking &&
           (first->handle == CU_STREAM_LEGACY) != (second->handle == CU_STREAM_LEGACY);
}

static void drop_stream(Stream **place)
{
    Stream *stream = *place;
    *place = stream->next;
    abandon_transfers(stream->number, 0);
    send_release(&stream->id);
    clock_free(&stream->follows);
    free(stream);
}

void retire_streams(void)
{
    unsigned idle_threads = 0;
    for (Stream **place = &streams; *place;) {
        const Stream *stream = *place;
        bool is_idle = stream->sent <= stream->ended && !stream->turn;
        if (is_idle && (!stream->handle || (stream->thread && ++idle_threads > MOST_IDLE_THREADS)))
            drop_stream(place);
        else
            place = &(*place)->next;
    }
}

void drop_streams_of(const Context *context)
{
    for (Stream **place = &streams; *place;)
        if ((*place)->context == context)
            drop_stream(place);
        else
            place = &(*place)->next;
}

static void note_new_stream(const DriverCall *call)
{
    Stream stream = {.context = calling_context(),
                     .handle = RESULT_OF(call, CUstream),
                     .is_blocking = !(call->words[1].count & CU_STREAM_NON_BLOCKING)};
    if (stream.context)
        add_stream(stream);
}

CUresult create_stream(DriverCall *call)
{
    CUresult status = after_success(call, note_new_stream);
    if (status || !is_forcing)
        return status;
    return forcing_after(&(Work){WORK_NEW_STREAM, .stream = RESULT_OF(call, CUstream)}, status);
}

static void note_destroyed(const DriverCall *call)
{
    CUstream handle = stream_of_call(call);
    bool is_default = handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
    Stream *stream = is_default ? NULL : stream_of(handle);
    if (stream)
        stream->handle = NULL;
    retire_streams();
}

CUresult destroy_stream(DriverCall *call)
{
    announce_destruction(stream_of_call(call));
    return before_call(call, note_destroyed);
}

static void count_captures(int change)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked)
        return;
    has_captured = true;
    if (change > 0 || open_captures)
        open_captures += (unsigned)change;
}

/* It is counted before it begins, so that no other thread begins a window meanwhile. */
CUresult begin_capture(DriverCall *call)
{
    count_captures(1);
    CUresult status =
        call_with_work(call, &(Work){WORK_BEGIN_CAPTURE, .stream = stream_of_call(call)});
    if (status)
        count_captures(-1);
    return status;
}

static bool is_capturing_now(CUstream handle)
{
    SCOPED_LOCK(is_locked);
    return is_locked && is_being_captured(handle);
}

/* A capture that has gone wrong may end although this call fails. */
CUresult end_capture(DriverCall *call)
{
    CUstream handle = stream_of_call(call);
    bool was_capturing = is_capturing_now(handle);
    CUresult status = call_with_work(call, &(Work){WORK_END_CAPTURE, .stream = handle});
    if (was_capturing && (!status || !is_capturing_now(handle)))
        count_captures(-1);
    return status;
}
