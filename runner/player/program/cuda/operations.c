/* Without events a long stream would look like a hang, and a fault could be laid to no launch. So
 * operations get them at intervals, and each gets one where they are slow. */
#include "player/program/cuda/cuda.h"

#include "base/clock.h"

enum {
    EVENT_INTERVAL = 16,
    OPERATIONS_AFTER_SLOW_ONE = 64,
    STAGING_BYTES = 4 * PIECE_OF_COPY_BYTES,
    STAGING_ALIGNMENT = 64
};
static const double slow_seconds = 0.02;

/* A stream is used again once it has been released and its work has ended. */
static void put_aside_if_done(Cuda *cuda, Stream *stream)
{
    if (!stream->is_released || stream->open_operations)
        return;
    stream->next_unused = cuda->unused_streams;
    cuda->unused_streams = stream;
}

CUresult stream_of(Cuda *cuda, ObjectId queue, Stream **stream)
{
    *stream = &cuda->own_stream;
    if (!cuda->play->keeps_order)
        return CUDA_SUCCESS;
    Stream **known = table_put(cuda->streams, queue);
    if (!*known && cuda->unused_streams) {
        *known = cuda->unused_streams;
        cuda->unused_streams = (*known)->next_unused;
        (*known)->is_released = false;
    }
    if (!*known)
        *known = arena_alloc(cuda->play->arena, sizeof **known);
    *stream = *known;
    return (*stream)->handle
               ? CUDA_SUCCESS
               : CALL(cuda, cuStreamCreate, &(*stream)->handle, CU_STREAM_NON_BLOCKING);
}

void remove_stream(Cuda *cuda, ObjectId queue)
{
    Stream **stream = table_find(cuda->streams, queue);
    if (!stream)
        return;
    (*stream)->is_released = true;
    put_aside_if_done(cuda, *stream);
    table_remove(cuda->streams, queue);
}

Operation *operation_at(Cuda *cuda, uint64_t number)
{
    return &cuda->operations[number % MOST_OPERATIONS];
}

static bool has_ended(Cuda *cuda, uint64_t number)
{
    return number < cuda->first_operation ||
           number < operation_at(cuda, number)->stream->ended_before;
}

static void see_end(Cuda *cuda, Stream *stream, uint64_t last)
{
    volatile PlayProgress *progress = cuda->play->progress;
    for (uint64_t number = cuda->first_operation; number <= last; number++) {
        const Operation *operation = operation_at(cuda, number);
        if (operation->stream == stream && !has_ended(cuda, number) && operation->delivery.receive)
            operation->delivery.receive(cuda, &operation->delivery);
    }
    stream->ended_before = last + 1;
    while (cuda->first_operation < cuda->next_operation && has_ended(cuda, cuda->first_operation)) {
        const Operation *oldest = operation_at(cuda, cuda->first_operation++);
        progress->ended_entry = oldest->entry;
        progress->ended_launch = oldest->launch;
        cuda->staged_bytes -= oldest->staged_bytes;
        oldest->stream->open_operations--;
        put_aside_if_done(cuda, oldest->stream);
    }
}

/* It waits from one event to the next, so that the progress shows. */
static CUresult await_operation(Cuda *cuda, uint64_t awaited)
{
    Stream *stream = operation_at(cuda, awaited)->stream;
    for (uint64_t number = cuda->first_operation; !has_ended(cuda, awaited); number++) {
        const Operation *operation = operation_at(cuda, number);
        if (operation->stream != stream || has_ended(cuda, number) ||
            !(operation->has_event || number == stream->last_operation))
            continue;
        double began = monotonic_seconds();
        cuda->play->progress->awaited_entry = operation->entry;
        CUresult status = operation->has_event ? CALL(cuda, cuEventSynchronize,
                                                      cuda->events[number % MOST_OPERATIONS])
                                               : CALL(cuda, cuStreamSynchronize, stream->handle);
        if (status)
            return status;
        cuda->play->progress->awaited_entry = 0;
        cuda->play->progress->steps++;
        if (monotonic_seconds() - began > slow_seconds)
            cuda->slow_operations_left = OPERATIONS_AFTER_SLOW_ONE;
        if (number == stream->last_operation)
            stream->without_event = 0;
        see_end(cuda, stream, number);
    }
    return CUDA_SUCCESS;
}

bool find_operation(Cuda *cuda, EntryNumber command, uint64_t *number)
{
    for (*number = cuda->next_operation; (*number)-- > cuda->first_operation;)
        if (operation_at(cuda, *number)->entry <= command)
            return operation_at(cuda, *number)->entry == command && !has_ended(cuda, *number);
    return false;
}

CUresult await_command(Cuda *cuda, EntryNumber command)
{
    uint64_t number;
    return find_operation(cuda, command, &number) ? await_operation(cuda, number) : CUDA_SUCCESS;
}

CUresult await_stream(Cuda *cuda, const Stream *stream)
{
    return stream->open_operations ? await_operation(cuda, stream->last_operation) : CUDA_SUCCESS;
}

CUresult await_all(Cuda *cuda)
{
    while (cuda->first_operation < cuda->next_operation) {
        CUresult status = await_operation(cuda, cuda->first_operation);
        if (status)
            return status;
    }
    cuda->play->progress->ended_entry = cuda->play->progress->entry;
    cuda->play->progress->ended_launch = cuda->play->progress->launch;
    return CUDA_SUCCESS;
}

/* Bytes that do not fit before the ring's end go to its start, and take the rest too. */
static size_t room_needed(const Cuda *cuda, size_t size)
{
    return size +
           (cuda->staging_end + size > STAGING_BYTES ? STAGING_BYTES - cuda->staging_end : 0);
}

CUresult begin_operation(Cuda *cuda, size_t size, unsigned char **bytes)
{
    CUresult status = CUDA_SUCCESS;
    size = (size + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
    if (size && !cuda->staging)
        status = CALL(cuda, cuMemAllocHost_v2, (void **)&cuda->staging, STAGING_BYTES);
    while (!status && (cuda->next_operation - cuda->first_operation == MOST_OPERATIONS ||
                       cuda->staged_bytes + room_needed(cuda, size) > STAGING_BYTES))
        status = await_operation(cuda, cuda->first_operation);
    if (status)
        return status;
    if (!cuda->staged_bytes)
        cuda->staging_end = 0;
    cuda->bytes_being_staged = room_needed(cuda, size);
    if (bytes)
        *bytes = cuda->staging + (cuda->bytes_being_staged > size ? 0 : cuda->staging_end);
    return CUDA_SUCCESS;
}

static CUresult record_event(Cuda *cuda, const Stream *stream)
{
    CUevent *event = &cuda->events[cuda->next_operation % MOST_OPERATIONS];
    CUresult status =
        *event ? CUDA_SUCCESS : CALL(cuda, cuEventCreate, event, CU_EVENT_DISABLE_TIMING);
    return status ? status : CALL(cuda, cuEventRecord, *event, stream->handle);
}

CUresult add_operation(Cuda *cuda, Stream *stream, bool needs_event, Delivery delivery)
{
    const Play *play = cuda->play;
    bool has_event = needs_event || stream->without_event + 1 >= EVENT_INTERVAL ||
                     cuda->slow_operations_left ||
                     (stream != &cuda->own_stream && is_awaited(play, play->progress->entry));
    CUresult status = has_event ? record_event(cuda, stream) : CUDA_SUCCESS;
    if (status)
        return status;
    *operation_at(cuda, cuda->next_operation) =
        (Operation){.entry = play->progress->entry,
                    .launch = play->progress->launch,
                    .stream = stream,
                    .has_event = has_event,
                    .staged_bytes = cuda->bytes_being_staged,
                    .delivery = delivery};
    stream->last_operation = cuda->next_operation++;
    stream->open_operations++;
    stream->without_event = has_event ? 0 : stream->without_event + 1;
    cuda->slow_operations_left -= cuda->slow_operations_left > 0;
    cuda->staged_bytes += cuda->bytes_being_staged;
    cuda->staging_end = (cuda->staging_end + cuda->bytes_being_staged) % STAGING_BYTES;
    return CUDA_SUCCESS;
}
