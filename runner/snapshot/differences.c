/* Compares two outcomes of a snapshot's launch, in the pages that either of them changes. */
#include "snapshot/snapshot.h"

#include <string.h>
#include <sys/param.h>

static ByteRanges pages_of_either(Arena *arena, Patches one, Patches other)
{
    ByteRanges ranges = {0};
    for (size_t i = 0, k = 0; i < one.count || k < other.count;) {
        bool takes_one =
            k == other.count || (i < one.count && one.items[i].offset <= other.items[k].offset);
        const Patch *patch = takes_one ? &one.items[i++] : &other.items[k++];
        ByteRange *last = ranges.count ? &ranges.items[ranges.count - 1] : NULL;
        if (last && patch->offset <= last->offset + last->size)
            last->size = MAX(last->size, patch->offset + patch->bytes.size - last->offset);
        else
            *LIST_ADD(arena, &ranges) = (ByteRange){patch->offset, patch->bytes.size};
    }
    return ranges;
}

static Bytes joined(Arena *arena, const Snapshot *snapshot, Patches changes, ObjectId buffer,
                    ByteRanges ranges)
{
    size_t size = 0, at = 0;
    FOR_EACH (range, ranges)
        size += range->size;
    unsigned char *bytes = arena_alloc(arena, size);
    FOR_EACH (range, ranges) {
        memory_copy_range(snapshot->before, changes, buffer, *range, bytes + at);
        at += range->size;
    }
    return (Bytes){bytes, size};
}

static uint64_t offset_in_buffer(ByteRanges ranges, uint64_t joined_offset)
{
    FOR_EACH (range, ranges) {
        if (joined_offset < range->size)
            return range->offset + joined_offset;
        joined_offset -= range->size;
    }
    return 0;
}

static void count_bits(PatchDifference *result, Patches expected, ByteRanges ranges,
                       const unsigned char *one, const unsigned char *other)
{
    FOR_EACH (range, ranges)
        for (uint64_t at = range->offset, end = at + range->size, size; at < end;
             at += size, one += size, other += size) {
            size = MIN(PAGE_BYTES, end - at);
            if (!memcmp(one, other, size))
                continue;
            result->is_in_unchanged_page |= !patches_find(expected, result->buffer, at);
            for (size_t i = 0; i < size; i++) {
                if (!result->differing_bits)
                    result->first_offset = at + i;
                result->differing_bits += (unsigned)__builtin_popcount(one[i] ^ other[i]);
            }
        }
}

static PatchDifference compare_buffer(Arena *arena, const Snapshot *snapshot,
                                      const BufferState *buffer, Patches expected, Patches actual)
{
    SCOPED_ARENA(scratch);
    ByteRanges ranges = pages_of_either(&scratch, expected, actual);
    Bytes one = joined(&scratch, snapshot, expected, buffer->id, ranges);
    Bytes other = joined(&scratch, snapshot, actual, buffer->id, ranges);
    PatchDifference result = {buffer->id,
                              .difference = difference_between(arena, one, other, snapshot->hints)};
    size_t size = result.difference.element_size;
    result.difference.elements = (buffer->size + size - 1) / size;
    FOR_EACH (value, result.difference.values)
        value->element = offset_in_buffer(ranges, value->element * size) / size;
    count_bits(&result, expected, ranges, one.start, other.start);
    return result;
}

PatchDifferences snapshot_differences(Arena *arena, const Snapshot *snapshot, Patches expected,
                                      Patches actual)
{
    PatchDifferences differences = {0};
    FOR_EACH (buffer, snapshot->buffers) {
        Patches one = patches_of_buffer(expected, buffer->id);
        Patches other = patches_of_buffer(actual, buffer->id);
        if (patches_equal(one, other))
            continue;
        PatchDifference difference = compare_buffer(arena, snapshot, buffer, one, other);
        if (difference.differing_bits)
            *LIST_ADD(arena, &differences) = difference;
    }
    return differences;
}
