#include "recording/addresses.h"

#include <search.h>

struct AddressMap {
    void *root;
};

typedef struct {
    uint64_t first, last;
    ObjectId buffer;
} Range;

/* Ranges that overlap count as equal. */
static int compare_ranges(const void *a, const void *b)
{
    const Range *one = a, *other = b;
    return (one->first > other->last) - (one->last < other->first);
}

static void release(void *map)
{
    tdestroy(((AddressMap *)map)->root, free);
}

AddressMap *addresses_new(Arena *arena)
{
    AddressMap *map = arena_alloc(arena, sizeof *map);
    arena_on_release(arena, release, map);
    return map;
}

static Range *range_at(const AddressMap *map, uint64_t address)
{
    Range **found = tfind(&(Range){address, .last = address}, &map->root, compare_ranges);
    return found ? *found : NULL;
}

bool addresses_add(AddressMap *map, uint64_t address, uint64_t size, ObjectId buffer)
{
    Range *range = malloc(sizeof *range);
    if (!range)
        out_of_memory();
    *range = (Range){address, address + size - 1, buffer};
    Range **found = tsearch(range, &map->root, compare_ranges);
    if (!found)
        out_of_memory();
    if (*found == range)
        return true;
    free(range);
    return false;
}

void addresses_remove(AddressMap *map, uint64_t address)
{
    Range *range = range_at(map, address);
    if (range)
        tdelete(range, &map->root, compare_ranges);
    free(range);
}

ObjectId addresses_find(const AddressMap *map, uint64_t address)
{
    const Range *range = range_at(map, address);
    return range ? range->buffer : 0;
}
