/* Finds things by name in constant time. It lives in an arena, and borrows names and things. */
#pragma once

#include "base/arena.h"

typedef struct {
    struct IndexEntry *entries;
    size_t count, capacity;
} Index;

/* The first thing of a name stays. */
void index_add(Arena *arena, Index *index, const char *name, const void *thing);
/* NULL if there is none. */
const void *index_find(const Index *index, const char *name);
