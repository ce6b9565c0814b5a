/* Private text that a kernel has partly overwritten has lost its label or its shape, so no search
 * finds it. What remains is known by being the same bytes at the same offset as before. */
#pragma once

#include "recording/table.h"

#include <stdbool.h>

typedef struct {
    Table *replacements; /* This maps an offset and the bytes there to what they became. */
    bool *first_pairs;   /* This spares nearly all bytes a look into the table. */
    bool is_full;        /* Some private text could not be remembered. */
} Remnants;

Remnants remnants_new(Arena *arena);
/* In both functions, `offset` is where the bytes begin in their buffer. */
void remnants_learn(Remnants *remnants, uint64_t offset, const char *original, const char *scrubbed,
                    size_t size);
/* Gives true if it changed anything. */
bool remnants_replace(const Remnants *remnants, uint64_t offset, char *bytes, size_t size);
