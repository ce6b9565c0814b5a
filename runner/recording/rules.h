/* This table says what the checker asks of each type of entry. */
#pragma once

#include "probe/entry.h"

#include <stdbool.h>

typedef enum { NOTHING, CONTEXT, QUEUE, PROGRAM, KERNEL, BUFFER } ObjectType;

typedef struct {
    const char *invalid;
    ObjectType makes;                 /* This is the type of a new `object`. */
    ObjectType object, parent, other; /* These are the types of the objects that must exist. */
    ObjectType listed;                /* With NOTHING, the list holds earlier entries. */
    uint64_t most_data;
    bool is_kept;     /* Its text and data stay in memory as a part of its object. */
    bool is_harmless; /* A play loses nothing if it is left out. */
} Rule;

extern const Rule entry_rules[ENTRY_TYPE_COUNT];
