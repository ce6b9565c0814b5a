/* Issues the recorded commands. The driver sees one mapping where the app had many buffers, so
 * their ranges are checked here. */
#include "player/program/cuda/cuda.h"

#include <string.h>

static CUresult locate(Cuda *cuda, const Entry *entry, ObjectId id, ByteRange range,
                       CUdeviceptr *start)
{
    const BufferState *buffer = state_buffer(cuda->play->state, id);
    if (buffer && range.offset <= buffer->size && range.size <= buffer->size - range.offset)
        return buffer_address(cuda, id, start);
    cuda->last_call = "a copy outside its buffer";
    return entry->status ? CUDA_ERROR_INVALID_VALUE
                         : STOP(cuda, PLAY_CANNOT,
                                "the app copied or set a range that lies outside its buffer");
}

static CUresult locate_target(Cuda *cuda, const Entry *entry, uint64_t size, CUdeviceptr *start)
{
    return locate(cuda, entry, entry->fields.object, (ByteRange){entry->fields.offset, size},
                  start);
}

static CUresult issue_write(Cuda *cuda, const Entry *entry, Stream *stream)
{
    CUdeviceptr start = 0;
    CUresult status = locate_target(cuda, entry, entry->data.size, &start);
    return status ? status : send_data(cuda, stream, start, entry);
}

static CUresult issue_read(Cuda *cuda, const Entry *entry, Stream *stream)
{
    const EntryFields *fields = &entry->fields;
    CUdeviceptr start = 0;
    Delivery delivery = {0};
    CUresult status = locate_target(cuda, entry, fields->size, &start);
    if (status)
        return status;
    if (!entry->status) {
        if (!play_allocate(cuda->play, fields->size, &delivery.target))
            return STOPPED;
        delivery.receive = receive_translated;
        *(Bytes *)table_put(cuda->reads, entry->number) = (Bytes){delivery.target, fields->size};
    }
    return fetch(cuda, stream, start, (ByteRange){fields->offset, fields->size}, delivery);
}

void drop_read(Cuda *cuda, EntryNumber read)
{
    const Bytes *bytes = read ? table_find(cuda->reads, read) : NULL;
    if (!bytes)
        return;
    for (uint64_t number = cuda->first_operation; number < cuda->next_operation; number++)
        if (operation_at(cuda, number)->entry == read)
            operation_at(cuda, number)->delivery.receive = NULL;
    free((void *)bytes->start);
    table_remove(cuda->reads, read);
}

static CUresult issue_fill(Cuda *cuda, const Entry *entry, Stream *stream)
{
    const EntryFields *fields = &entry->fields;
    CUdeviceptr at = 0;
    uint32_t pattern = 0;
    size_t width = entry->data.size, count = fields->size / width;
    CUresult status = locate_target(cuda, entry, fields->size, &at);
    if (status || !count || (status = begin_operation(cuda, 0, NULL)))
        return status;
    if (!play_unpack_into(cuda->play, entry->data, &pattern))
        return STOPPED;
    at += fields->offset;
    status = width == 1 ? CALL(cuda, cuMemsetD8Async, at, (uint8_t)pattern, count, stream->handle)
             : width == 2
                 ? CALL(cuda, cuMemsetD16Async, at, (uint16_t)pattern, count, stream->handle)
                 : CALL(cuda, cuMemsetD32Async, at, pattern, count, stream->handle);
    return status ? status : add_operation(cuda, stream, false, (Delivery){0});
}

static CUresult issue_copy(Cuda *cuda, const Entry *entry, Stream *stream)
{
    const EntryFields *fields = &entry->fields;
    CUdeviceptr target = 0, source = 0;
    CUresult status = locate_target(cuda, entry, fields->size, &target);
    if (!status)
        status = locate(cuda, entry, fields->other, (ByteRange){fields->other_offset, fields->size},
                        &source);
    if (status || !fields->size || (status = begin_operation(cuda, 0, NULL)))
        return status;
    status = CALL(cuda, cuMemcpyDtoDAsync_v2, target + fields->offset,
                  source + fields->other_offset, fields->size, stream->handle);
    return status ? status : add_operation(cuda, stream, false, (Delivery){0});
}

static CUresult (*const issuers[ENTRY_TYPE_COUNT])(Cuda *cuda, const Entry *entry,
                                                   Stream *stream) = {
    [ENTRY_WRITE] = issue_write, [ENTRY_READ] = issue_read,      [ENTRY_FILL] = issue_fill,
    [ENTRY_COPY] = issue_copy,   [ENTRY_LAUNCH] = launch_kernel,
};

/* The player's own stream has given new buffers their contents, which any command may need. */
static CUresult order_after_others(Cuda *cuda, const Entry *entry, const Stream *stream)
{
    CUresult status = await_stream(cuda, &cuda->own_stream);
    for (size_t i = 0; !status && i < entry->list_count; i++) {
        uint64_t number;
        if (!find_operation(cuda, entry->list[i], &number) ||
            operation_at(cuda, number)->stream == stream)
            continue;
        status = CALL(cuda, cuStreamWaitEvent, stream->handle,
                      cuda->events[number % MOST_OPERATIONS], 0);
    }
    return status;
}

CUresult issue_command(Cuda *cuda, const Entry *entry)
{
    bool keeps_order = cuda->play->keeps_order;
    Stream *stream;
    CUresult status = stream_of(cuda, entry->fields.parent, &stream);
    if (status || (keeps_order && (status = order_after_others(cuda, entry, stream))))
        return status;
    uint64_t first = cuda->next_operation;
    cuda->last_command = entry->number;
    if (issuers[entry->fields.type])
        status = issuers[entry->fields.type](cuda, entry, stream);
    if (status || !keeps_order)
        return status;
    /* A command that does nothing can still be waited for. */
    if (cuda->next_operation == first && !(status = begin_operation(cuda, 0, NULL)))
        status = add_operation(cuda, stream, false, (Delivery){0});
    return status || !(entry->fields.flags & FLAG_BLOCKING) ? status : await_stream(cuda, stream);
}

CUresult wait_as_recorded(Cuda *cuda, const Entry *entry)
{
    if (!cuda->play->keeps_order)
        return entry->fields.parent || entry->status ? await_all(cuda) : CUDA_SUCCESS;
    CUresult status = CUDA_SUCCESS;
    for (size_t i = 0; !status && i < entry->list_count; i++)
        status = await_command(cuda, entry->list[i]);
    Stream **stream = entry->fields.parent ? table_find(cuda->streams, entry->fields.parent) : NULL;
    return status || !stream ? status : await_stream(cuda, *stream);
}
