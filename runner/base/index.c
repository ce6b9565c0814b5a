#include "base/index.h"

#include <stdint.h>
#include <string.h>

typedef struct IndexEntry {
    uint64_t hash;
    const char *name; /* NULL in a free entry */
    const void *thing;
} Entry;

static uint64_t hash_of(const char *name)
{
    uint64_t hash = 0xCBF29CE484222325U; /* FNV-1a */
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001B3U;
    return hash ^ hash >> 32;
}

/* The entry with that name, or the free one where it belongs. The capacity is a power of two. */
static Entry *place_of(const Index *index, uint64_t hash, const char *name)
{
    for (size_t i = (size_t)hash;; i++) {
        Entry *entry = &index->entries[i & (index->capacity - 1)];
        if (!entry->name || (entry->hash == hash && strcmp(entry->name, name) == 0))
            return entry;
    }
}

static void grow(Arena *arena, Index *index)
{
    Index old = *index;
    index->capacity = old.capacity ? 2 * old.capacity : 16;
    index->entries = arena_alloc(arena, index->capacity * sizeof(Entry));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].name)
            *place_of(index, old.entries[i].hash, old.entries[i].name) = old.entries[i];
}

void index_add(Arena *arena, Index *index, const char *name, const void *thing)
{
    if (2 * index->count >= index->capacity)
        grow(arena, index);
    uint64_t hash = hash_of(name);
    Entry *entry = place_of(index, hash, name);
    if (entry->name)
        return;
    *entry = (Entry){hash, name, thing};
    index->count++;
}

const void *index_find(const Index *index, const char *name)
{
    return index->count ? place_of(index, hash_of(name), name)->thing : NULL;
}
