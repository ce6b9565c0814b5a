/* A Table maps numbers other than 0 to values of one size. Unlike an Index, it can forget a key,
 * and is fast enough to be asked for each of millions of entries. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef struct Table Table;

Table *table_new(Arena *arena, size_t value_size);
size_t table_count(const Table *table);
/* A value's address is valid until the next addition or removal. `table_find` gives NULL for a key
 * that is absent, and `table_put` adds such a key with a zeroed value. */
void *table_find(const Table *table, uint64_t key);
__attribute__((returns_nonnull)) void *table_put(Table *table, uint64_t key);
void table_remove(Table *table, uint64_t key);
/* A table of uint64_t values can serve as a set of numbers that lie close together. */
void set_add(Table *set, uint64_t number);
bool set_has(const Table *set, uint64_t number);
/* Gives the next key in no particular order, or 0 at the end. `*position` begins as 0. */
uint64_t table_next_key(const Table *table, size_t *position);
