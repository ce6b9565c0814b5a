/* All copies go through pinned memory, since the driver makes others wait for their stream. */
#include "player/program/cuda/cuda.h"

#include <string.h>
#include <sys/param.h>

/* A read that leaves its target alone must not pass for one that gave what was staged before. */
enum { UNREAD_BYTE = 0xa7 };
/* With an event, the host can work on one large piece while the device copies the next. */
enum { LARGE_PIECE_BYTES = 256 << 10 };

/* Pieces end where pages do, so that no pointer and no page is cut in two. */
static size_t piece_size(uint64_t offset, uint64_t left)
{
    return MIN(left, PIECE_OF_COPY_BYTES - offset % PAGE_BYTES);
}

static CUresult send(Cuda *cuda, Stream *stream, CUdeviceptr start, uint64_t offset, Bytes bytes,
                     bool translates)
{
    CUresult status = CUDA_SUCCESS;
    for (size_t done = 0, size; !status && done < bytes.size; done += size, offset += size) {
        unsigned char *staged;
        size = piece_size(offset, bytes.size - done);
        if ((status = begin_operation(cuda, size, &staged)))
            break;
        memcpy(staged, bytes.start + done, size);
        if (translates)
            status = pointers_to_device(cuda, staged, size, offset);
        if (!status)
            status = CALL(cuda, cuMemcpyHtoDAsync_v2, start + offset, staged, size, stream->handle);
        if (!status)
            status = add_operation(cuda, stream, size >= LARGE_PIECE_BYTES, (Delivery){0});
    }
    return status;
}

CUresult send_plain(Cuda *cuda, Stream *stream, CUdeviceptr address, Bytes bytes)
{
    return send(cuda, stream, address, 0, bytes, false);
}

CUresult send_translated(Cuda *cuda, Stream *stream, CUdeviceptr start, uint64_t offset,
                         Bytes bytes)
{
    return send(cuda, stream, start, offset, bytes, true);
}

CUresult send_data(Cuda *cuda, Stream *stream, CUdeviceptr start, const Entry *entry)
{
    AUTO_FREE void *data = NULL;
    if (!play_unpack(cuda->play, entry->data, &data))
        return STOPPED;
    return send_translated(cuda, stream, start,
                           entry->fields.type == ENTRY_CONTENTS ? 0 : entry->fields.offset,
                           (Bytes){data, entry->data.size});
}

CUresult fetch(Cuda *cuda, Stream *stream, CUdeviceptr start, ByteRange range, Delivery delivery)
{
    CUresult status = CUDA_SUCCESS;
    Delivery piece = delivery;
    piece.first = piece.offset = range.offset;
    for (; !status && piece.offset - range.offset < range.size; piece.offset += piece.size) {
        piece.size = piece_size(piece.offset, range.size - (piece.offset - range.offset));
        if ((status = begin_operation(cuda, piece.size, &piece.bytes)))
            break;
        if (piece.receive == receive_translated)
            memset(piece.bytes, UNREAD_BYTE, piece.size);
        status = CALL(cuda, cuMemcpyDtoHAsync_v2, piece.bytes, start + piece.offset, piece.size,
                      stream->handle);
        if (!status)
            status = add_operation(cuda, stream, piece.size >= LARGE_PIECE_BYTES, piece);
    }
    return status;
}

void receive_plain(Cuda *cuda, const Delivery *piece)
{
    (void)cuda;
    memcpy((char *)piece->target + (piece->offset - piece->first), piece->bytes, piece->size);
}

void receive_translated(Cuda *cuda, const Delivery *piece)
{
    pointers_from_device(&cuda->actual.translation, piece->bytes, piece->size, piece->offset);
    receive_plain(cuda, piece);
}
