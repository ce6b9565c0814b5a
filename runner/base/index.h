/* An Index maps names to pointers. It is a `tsearch` tree that is freed with an arena. */
#pragma once

#include "base/arena.h"

/* A zeroed Index is empty. */
typedef struct {
    void **root;
    size_t count;
} Index;

/* Copies neither the name nor the value. If the name is there already, it keeps its first value and
 * this returns false. */
bool index_add(Arena *arena, Index *index, const char *name, const void *value);
/* Returns NULL if the name was never added. */
const void *index_find(const Index *index, const char *name);
