#include "player/program/cuda/cuda.h"

#include <string.h>

/* This is the changed byte that is nearest to its buffer. The distance of the first is 1. */
typedef struct {
    const DeviceBuffer *buffer;
    uint64_t distance;
    int64_t offset;
} Damage;

/* A piece's offset is counted from the start of the zone before the buffer. */
static void inspect_zone(Cuda *cuda, const Delivery *piece)
{
    Damage *damage = piece->target;
    unsigned char fill = cuda->play->options.guard_fill;
    if (*piece->bytes == fill && !memcmp(piece->bytes, piece->bytes + 1, piece->size - 1))
        return;
    for (size_t i = 0; i < piece->size; i++) {
        int64_t offset = (int64_t)(piece->offset + i - cuda->guard_bytes);
        uint64_t distance =
            offset < 0 ? (uint64_t)-offset : (uint64_t)offset - damage->buffer->state->size + 1;
        if (piece->bytes[i] != fill && (!damage->distance || distance <= damage->distance))
            *damage = (Damage){damage->buffer, distance, offset};
    }
}

static CUresult fetch_zones(Cuda *cuda, Damage *damage)
{
    size_t size = cuda->guard_bytes;
    CUdeviceptr start = damage->buffer->address - size;
    Delivery delivery = {.receive = inspect_zone, .target = damage};
    ByteRange after = {size + damage->buffer->state->size, size};
    CUresult status = fetch(cuda, &cuda->own_stream, start, (ByteRange){0, size}, delivery);
    return status ? status : fetch(cuda, &cuda->own_stream, start, after, delivery);
}

static CUresult stop_for_damage(Cuda *cuda, const Damage *damage)
{
    Play *play = cuda->play;
    play_stop(play, PLAY_LEFT_BUFFER, "byte %lld of a buffer of %s bytes was written",
              (long long)damage->offset, count_text(play->arena, damage->buffer->state->size));
    play->stop.buffer = damage->buffer->state->id;
    play->stop.offset = damage->offset;
    return STOPPED;
}

/* A long overrun goes on into the next buffer's zone, so the change nearest to a buffer counts,
 * and of two as near the one that is after its buffer. */
CUresult check_zones(Cuda *cuda, ObjectId id)
{
    if (!cuda->guard_bytes || !cuda->has_unchecked_launch)
        return CUDA_SUCCESS;
    SCOPED_ARENA(scratch);
    Damage *damages = arena_alloc(&scratch, cuda->actual.extents.count * sizeof *damages);
    size_t count = 0;
    CUresult status = CUDA_SUCCESS;
    FOR_EACH (extent, cuda->actual.extents) {
        const DeviceBuffer *buffer = table_find(cuda->buffers, extent->buffer);
        if (status || !buffer->allocation || (id && id != extent->buffer))
            continue;
        damages[count].buffer = buffer;
        status = fetch_zones(cuda, &damages[count++]);
    }
    if (status || (status = await_all(cuda)))
        return status;
    const Damage *nearest = NULL;
    for (size_t i = 0; i < count; i++)
        if (damages[i].distance && (!nearest || damages[i].distance < nearest->distance))
            nearest = &damages[i];
    cuda->has_unchecked_launch = id;
    return nearest ? stop_for_damage(cuda, nearest) : CUDA_SUCCESS;
}
