/* Finds the saved work units that a batch is given. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;  /* This is unique, and the same wherever the folder is mounted. */
    const char *title; /* This is the name in UTF-8, and is unique too. */
    const char *path;
    bool is_unsaved;     /* It is the folder in which a Folding@home client keeps a unit. */
    bool is_behind_link; /* A link leads to it, out of the folder that was given. */
} WorkUnit;

typedef LIST(WorkUnit) WorkUnits;

/* The list is sorted by name. It includes what looks like a damaged work unit, so that the batch
 * fails on it. Anything else is named in `warnings`, unless it is plainly no work unit. */
bool find_work_units(Arena *arena, Words paths, WorkUnits *units, Words *warnings, Error *error);
/* Sets the error that says what is wrong with a damaged work unit, and returns false. */
bool explain_damaged_work_unit(const char *path, Error *error);
/* Shards count from 1. Only the name decides, so adding a work unit moves no other. */
long shard_of(const WorkUnit *unit, long shards);
const char *digest_of_names(Arena *arena, WorkUnits units);
/* The first release made its fingerprints from the sizes and modification times of the files. */
const char *first_release_fingerprint(Arena *arena, const char *path);
