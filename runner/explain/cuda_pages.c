/* Looks into the pages in which the sides of a lockstep differ. */
#include "explain/cuda_lockstep.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_FETCHED_BYTES = 128 << 20, MOST_RANGE_BYTES = 8 << 20 };

bool write_patches(Player *player, Patches patches)
{
    FOR_EACH (patch, patches) {
        ByteRange range = {patch->offset, patch->bytes.size};
        if (!player_write_ranges(player, patch->buffer, (ByteRanges){&range, 1, 1}, patch->bytes))
            return false;
    }
    return player->stop.ending == PLAY_OK;
}

static bool find_differing_ranges(CudaLockstep *lockstep, const BufferState *buffer,
                                  uint64_t *fetched, ByteRanges *ranges)
{
    const uint64_t *tested, *trusted;
    if (!player_page_checksums(&lockstep->players[TESTED], buffer->id, &tested) ||
        !player_page_checksums(&lockstep->players[TRUSTED], buffer->id, &trusted))
        return false;
    for (uint64_t page = 0; page < page_count(buffer->size); page++) {
        if (tested[page] == trusted[page])
            continue;
        ByteRange range = {page * PAGE_BYTES, MIN(PAGE_BYTES, buffer->size - page * PAGE_BYTES)};
        ByteRange *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
        lockstep->is_partial = (*fetched += range.size) > MOST_FETCHED_BYTES;
        if (lockstep->is_partial)
            break;
        if (last && last->offset + last->size == range.offset && last->size < MOST_RANGE_BYTES)
            last->size += range.size;
        else
            *LIST_ADD(&lockstep->step_arena, ranges) = range;
    }
    return true;
}

static void add_patches(CudaLockstep *lockstep, int side, ObjectId buffer, ByteRanges ranges,
                        const unsigned char *bytes)
{
    FOR_EACH (range, ranges) {
        *LIST_ADD(&lockstep->step_arena, &lockstep->changes[side]) =
            (Patch){buffer, range->offset, {bytes, range->size}};
        bytes += range->size;
    }
}

/* Where both fills are still there, nothing has been written, and each side keeps its own. */
static bool mend_ranges(CudaLockstep *lockstep, ObjectId buffer, ByteRanges ranges)
{
    Arena *arena = &lockstep->step_arena;
    Player *players = lockstep->players;
    unsigned char pattern = lockstep->sides[TESTED].options.fill;
    Bytes tested, trusted;
    if (!player_read_ranges(&players[TESTED], buffer, ranges, &tested) ||
        !player_read_ranges(&players[TRUSTED], buffer, ranges, &trusted))
        return false;
    unsigned char *wrong = arena_copy(arena, tested.start, tested.size);
    unsigned char *mended = arena_copy(arena, trusted.start, trusted.size);
    for (size_t i = 0; i < tested.size; i++)
        if (wrong[i] == pattern && !mended[i]) {
            wrong[i] = 0;
            mended[i] = pattern;
        }
    add_patches(lockstep, TESTED, buffer, ranges, wrong);
    add_patches(lockstep, TRUSTED, buffer, ranges, bytes_copy(arena, trusted).start);
    return player_write_ranges(&players[TESTED], buffer, ranges, (Bytes){mended, tested.size});
}

bool mend_masked_pages(CudaLockstep *lockstep, ObjectIds buffers)
{
    uint64_t fetched = 0;
    lockstep->changes[TESTED] = lockstep->changes[TRUSTED] = (Patches){0};
    FOR_EACH (id, buffers) {
        ByteRanges ranges = {0};
        if (!find_differing_ranges(lockstep, state_buffer(lockstep->walk.state, *id), &fetched,
                                   &ranges) ||
            (ranges.count && !mend_ranges(lockstep, *id, ranges)))
            return false;
    }
    return true;
}

static uint64_t size_of(const Transfer *transfer)
{
    return transfer->fields.type == ENTRY_WRITE ? transfer->data.size : transfer->fields.size;
}

static const Transfer *last_write_to(Transfers transfers, ObjectId buffer, uint64_t offset)
{
    const Transfer *last = NULL;
    FOR_EACH (transfer, transfers)
        if (transfer->fields.object == buffer &&
            offset - transfer->fields.offset < size_of(transfer))
            last = transfer;
    return last;
}

/* Gives the byte that the transfer must leave at `offset`, or -1 if that is not known. */
static int defined_byte(const Recording *recording, Transfers transfers, const Transfer *transfer,
                        const DeviceMemory *memory, uint64_t offset)
{
    SCOPED_ARENA(scratch);
    const EntryFields *call = &transfer->fields;
    uint64_t within = offset - call->offset;
    if (call->type == ENTRY_COPY) {
        ByteRange source = {call->other_offset + within, 1};
        const Transfer *later = last_write_to(transfers, call->other, source.offset);
        bool overlaps = call->other == call->object &&
                        call->offset < call->other_offset + call->size &&
                        call->other_offset < call->offset + call->size;
        return overlaps || (later && later >= transfer)
                   ? -1
                   : *memory_range(&scratch, memory, (Patches){0}, call->other, source).start;
    }
    unsigned char *data = arena_alloc(&scratch, transfer->data.size + 1);
    return transfer->data.size && recording_data(recording, transfer->data, data, IGNORED_ERROR)
               ? data[within % transfer->data.size]
               : -1;
}

WrongTransfer find_wrong_transfer(const Recording *recording, Transfers transfers,
                                  const DeviceMemory *memory, Patches differing)
{
    WrongTransfer first = {0};
    FOR_EACH (patch, differing) {
        SCOPED_ARENA(scratch);
        const unsigned char *tested = patch->bytes.start;
        const unsigned char *trusted = memory_range(&scratch, memory, (Patches){0}, patch->buffer,
                                                    (ByteRange){patch->offset, patch->bytes.size})
                                           .start;
        size_t at = 0;
        while (at < patch->bytes.size && tested[at] == trusted[at])
            at++;
        const Transfer *transfer = at < patch->bytes.size
                                       ? last_write_to(transfers, patch->buffer, patch->offset + at)
                                       : NULL;
        if (!transfer || (first.entry && first.entry <= transfer->number))
            continue;
        int right = defined_byte(recording, transfers, transfer, memory, patch->offset + at);
        if (right == trusted[at] || right == tested[at])
            first = (WrongTransfer){transfer->number, right == trusted[at] ? TESTED : TRUSTED};
    }
    return first;
}
