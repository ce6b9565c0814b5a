#include "recording/table.h"

#include <string.h>
#include <sys/random.h>

/* Each slot is a key followed by its value. Collisions go to the next free slot. */
struct Table {
    uint64_t *slots;
    size_t slot_words, capacity, count;
    uint64_t seed; /* Without it, a file could choose keys that all collide. */
};

static void release(void *table)
{
    free(((Table *)table)->slots);
}

static void allocate(Table *table, size_t capacity)
{
    table->capacity = capacity;
    table->slots = calloc(capacity, table->slot_words * sizeof(uint64_t));
    if (!table->slots)
        out_of_memory();
}

Table *table_new(Arena *arena, size_t value_size)
{
    Table *table = arena_alloc(arena, sizeof *table);
    table->slot_words = 1 + (value_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    if (getrandom(&table->seed, sizeof table->seed, GRND_NONBLOCK) < 0)
        table->seed = (uintptr_t)table;
    allocate(table, 16);
    arena_on_release(arena, release, table);
    return table;
}

size_t table_count(const Table *table)
{
    return table->count;
}

static uint64_t *slot_at(const Table *table, size_t position)
{
    return table->slots + (position & (table->capacity - 1)) * table->slot_words;
}

static size_t home_of(const Table *table, uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    uint64_t mixed = (key ^ table->seed) * golden_ratio;
    return (size_t)((mixed ^ mixed >> 32) * golden_ratio >> 32);
}

/* Gives the position of the key, or of the free slot where it belongs. */
static size_t position_of(const Table *table, uint64_t key)
{
    size_t position = home_of(table, key);
    while (*slot_at(table, position) && *slot_at(table, position) != key)
        position++;
    return position;
}

void *table_find(const Table *table, uint64_t key)
{
    uint64_t *slot = slot_at(table, position_of(table, key));
    return *slot ? slot + 1 : NULL;
}

static void copy_slot(const Table *table, uint64_t *to, const uint64_t *from)
{
    memcpy(to, from, table->slot_words * sizeof *to);
}

static void grow(Table *table)
{
    Table old = *table;
    allocate(table, 2 * old.capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const uint64_t *slot = slot_at(&old, i);
        if (*slot)
            copy_slot(table, slot_at(table, position_of(table, *slot)), slot);
    }
    free(old.slots);
}

void *table_put(Table *table, uint64_t key)
{
    if (4 * table->count >= 3 * table->capacity)
        grow(table);
    uint64_t *slot = slot_at(table, position_of(table, key));
    table->count += !*slot;
    *slot = key;
    return slot + 1;
}

/* Later keys move up into the gap, unless that would put them before their own slot. */
void table_remove(Table *table, uint64_t key)
{
    size_t gap = position_of(table, key), mask = table->capacity - 1;
    if (!*slot_at(table, gap))
        return;
    for (size_t next = gap + 1; *slot_at(table, next); next++) {
        size_t from_home = (next - home_of(table, *slot_at(table, next))) & mask;
        if (from_home >= next - gap) {
            copy_slot(table, slot_at(table, gap), slot_at(table, next));
            gap = next;
        }
    }
    memset(slot_at(table, gap), 0, table->slot_words * sizeof(uint64_t));
    table->count--;
}

uint64_t table_next_key(const Table *table, size_t *position)
{
    while (*position < table->capacity) {
        uint64_t key = *slot_at(table, (*position)++);
        if (key)
            return key;
    }
    return 0;
}

enum { WORD_BITS = 64 };

void set_add(Table *set, uint64_t number)
{
    *(uint64_t *)table_put(set, number / WORD_BITS + 1) |= (uint64_t)1 << number % WORD_BITS;
}

bool set_has(const Table *set, uint64_t number)
{
    const uint64_t *word = table_find(set, number / WORD_BITS + 1);
    return word && *word >> number % WORD_BITS & 1;
}
