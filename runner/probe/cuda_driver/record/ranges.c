#include "probe/cuda_driver/record/memory.h"

#include <string.h>

/* Gives the place of the first range that ends after this address. */
static size_t place_of(const Ranges *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->items[middle]->start + ranges->items[middle]->size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *range_overlapping(const Ranges *ranges, uint64_t start, uint64_t size)
{
    size_t place = place_of(ranges, start);
    Range *range = place < ranges->count ? ranges->items[place] : NULL;
    return range && (range->start <= start || range->start - start < size) ? range : NULL;
}

bool range_holds(const Range *range, uint64_t start, uint64_t size)
{
    return start >= range->start && size <= range->size &&
           start - range->start <= range->size - size;
}

bool ranges_add(Ranges *ranges, Range *range)
{
    size_t place = place_of(ranges, range->start);
    if (!make_room(&ranges->items, ranges->count, &ranges->capacity, sizeof(Range *)))
        return false;
    memmove(ranges->items + place + 1, ranges->items + place,
            (ranges->count++ - place) * sizeof(Range *));
    ranges->items[place] = range;
    return true;
}

void ranges_remove(Ranges *ranges, const Range *range)
{
    size_t place = place_of(ranges, range->start);
    memmove(ranges->items + place, ranges->items + place + 1,
            (--ranges->count - place) * sizeof(Range *));
}
