/* Finds counters by name in a hash table. Several processes fill the table at once, without
 * locks. */
#include "probe/recorder.h"

#include <string.h>

enum { LONGEST_NAME = 1000 };

/* These limits keep a quarter of the table empty, so that searches stay short. */
static const uint32_t most_of_kind[COUNTER_KINDS] = {
    [COUNTER_CALL] = 1536, [COUNTER_KERNEL] = 4096, [COUNTER_ERROR] = 256, [COUNTER_DEVICE] = 64};

/* This is FNV-1a. With 64 bits a collision is so unlikely that the names need not be compared. */
uint64_t hash_of_bytes(uint64_t seed, const void *bytes, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325 + seed;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash ? hash : 1;
}

static void store_name(Counter *counter, CounterKind kind, const char *name)
{
    uint32_t length = (uint32_t)strnlen(name, LONGEST_NAME);
    uint32_t offset = atomic_fetch_add(&shared->text_used, length + 1);
    if (offset < COUNTER_TEXT_BYTES - LONGEST_NAME)
        memcpy(shared->text + offset, name, length);
    counter->text_offset = offset;
    counter->kind = kind;
    shared->counters_of_kind[kind]++;
}

CounterId counter_named(CounterKind kind, const char *name)
{
    uint64_t hash = hash_of_bytes(kind, name, strlen(name));
    for (uint64_t step = 0; step < MOST_COUNTERS; step++) {
        CounterId id = (CounterId)(((hash >> 16) + step) % MOST_COUNTERS);
        uint64_t found = shared->hashes[id];
        if (id < COUNTER_KINDS)
            continue;
        if (!found && shared->counters_of_kind[kind] >= most_of_kind[kind])
            break;
        if (!found && atomic_compare_exchange_strong(&shared->hashes[id], &found, hash)) {
            store_name(&shared->counters[id], kind, name);
            return id;
        }
        if (found == hash)
            return id;
    }
    return kind;
}
