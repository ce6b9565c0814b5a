/* Translates the pointers to variables and moved buffers, on their way to the device and back. */
#include "player/program/cuda/cuda.h"

#include <string.h>
#include <sys/param.h>

/* Any word this near may be a pointer. A variable's neighbours mostly move with it, so there little
 * is gained by taking more numbers for pointers. */
enum { BUFFER_REACH = 64 << 10, VARIABLE_REACH = 256 };

static Extent *extent_at(Pointers *pointers, uint64_t start)
{
    return &pointers->extents.items[extents_up_to(&pointers->translation, start) - 1];
}

static void insert(Cuda *cuda, Pointers *pointers, const BufferState *buffer, uint64_t start,
                   uint64_t shift)
{
    Translation *translation = &pointers->translation;
    unsigned reach = buffer->module ? VARIABLE_REACH : cuda->moves_buffers ? BUFFER_REACH : 0;
    size_t index = extents_up_to(translation, start);
    LIST_ADD(cuda->play->arena, &pointers->extents);
    Extent *extents = pointers->extents.items;
    memmove(extents + index + 1, extents + index, (translation->count - index) * sizeof *extents);
    extents[index] = (Extent){start, buffer->size, shift, reach, buffer->id};
    translation->extents = extents;
    translation->count++;
    if (!reach)
        return;
    uint64_t low = start > reach ? start - reach : 1;
    translation->low = translation->high ? MIN(translation->low, low) : low;
    translation->high = MAX(translation->high, start + buffer->size + reach);
}

static void erase(Pointers *pointers, uint64_t start)
{
    Extent *extent = extent_at(pointers, start);
    pointers->translation.count = --pointers->extents.count;
    memmove(extent, extent + 1,
            (size_t)(pointers->extents.items + pointers->extents.count - extent) * sizeof *extent);
}

void add_recorded_extent(Cuda *cuda, const BufferState *buffer)
{
    insert(cuda, &cuda->recorded, buffer, buffer->address, 0);
}

void place_buffer(Cuda *cuda, DeviceBuffer *buffer, CUdeviceptr address)
{
    buffer->address = address;
    extent_at(&cuda->recorded, buffer->state->address)->shift = address - buffer->state->address;
    insert(cuda, &cuda->actual, buffer->state, address, buffer->state->address - address);
}

void remove_extents(Cuda *cuda, const DeviceBuffer *buffer)
{
    erase(&cuda->recorded, buffer->state->address);
    if (buffer->address)
        erase(&cuda->actual, buffer->address);
}

static void doubt(Cuda *cuda, const Extent *extent)
{
    DeviceBuffer *buffer = table_find(cuda->buffers, extent->buffer);
    if (buffer->is_doubtful || !buffer->allocation)
        return;
    buffer->is_doubtful = true;
    cuda->play->notify(cuda->play, NOTICE_DOUBTFUL_BUFFER, extent->buffer, (Bytes){0}, (Bytes){0});
}

static void doubt_neighbours(Cuda *cuda, uint64_t pointer)
{
    const Translation *translation = &cuda->recorded.translation;
    size_t index = extents_up_to(translation, pointer);
    const Extent *before = index ? &translation->extents[index - 1] : NULL;
    const Extent *next = index < translation->count ? &translation->extents[index] : NULL;
    bool is_near_next = next && next->start - pointer <= next->reach;
    if (before &&
        (pointer == before->start || (pointer - before->start < before->size && !is_near_next)))
        return;
    if (before && pointer - before->start <= before->size + before->reach)
        doubt(cuda, before);
    if (is_near_next)
        doubt(cuda, next);
}

static size_t first_word(uint64_t offset)
{
    return -offset % sizeof(Word);
}

/* The pointer has a buffer, whose place is not known before its module is loaded. */
static CUresult move_pointer(Cuda *cuda, const Extent *extent, Word *word)
{
    CUdeviceptr address;
    CUresult status = buffer_address(cuda, extent->buffer, &address);
    if (cuda->moves_buffers)
        doubt_neighbours(cuda, *word);
    *word += extent->shift;
    return status;
}

CUresult pointers_to_device(Cuda *cuda, unsigned char *bytes, size_t size, uint64_t offset)
{
    const Translation translation = cuda->recorded.translation;
    for (size_t at = first_word(offset); translation.high && at + sizeof(Word) <= size;
         at += sizeof(Word)) {
        Word word;
        memcpy(&word, bytes + at, sizeof word);
        const Extent *extent = extent_of(&translation, word);
        if (!extent)
            continue;
        CUresult status = move_pointer(cuda, extent, &word);
        if (status)
            return status;
        memcpy(bytes + at, &word, sizeof word);
    }
    return CUDA_SUCCESS;
}

void pointers_from_device(const Translation *translation, unsigned char *bytes, size_t size,
                          uint64_t offset)
{
    const Translation copy = *translation;
    for (size_t at = first_word(offset); copy.high && at + sizeof(Word) <= size;
         at += sizeof(Word)) {
        Word word;
        memcpy(&word, bytes + at, sizeof word);
        Word moved = translated(&copy, word);
        if (moved != word)
            memcpy(bytes + at, &moved, sizeof moved);
    }
}
