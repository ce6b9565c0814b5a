/* This table says what the checker asks of each type of entry. */
#pragma once

#include "recording/recording.h"

typedef enum { NOTHING, CONTEXT, QUEUE, PROGRAM, KERNEL, BUFFER } ObjectType;

typedef struct {
    const char *invalid;
    ObjectType makes;                 /* This is the type of a new `object`. */
    ObjectType object, parent, other; /* These are the types of the objects that must exist. */
    ObjectType listed;                /* With NOTHING, the list holds earlier entries. */
    uint64_t most_data;
    unsigned only;    /* If it is not 0, the entry belongs to the API of this bit alone. */
    bool is_kept;     /* Its text and data stay in memory as a part of its object. */
    bool is_harmless; /* A play loses nothing if it is left out. */
} Rule;

extern const Rule entry_rules[ENTRY_TYPE_COUNT];
