/* Finds the saved work units that a batch is given. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name; /* unique, and the same wherever the folder is mounted */
    const char *path;
} WorkUnit;

typedef LIST(WorkUnit) WorkUnits;

/* Sorted by name. What looks like a damaged work unit is among them, so that it fails. */
bool find_work_units(Arena *arena, Words paths, WorkUnits *units, Error *error);
/* From 1. It goes by the name alone, so adding a work unit moves no other. */
long shard_of(const WorkUnit *unit, long shards);
const char *digest_of_names(Arena *arena, WorkUnits units);
/* Changes when a file of the work unit does. */
const char *work_unit_fingerprint(Arena *arena, const char *path);
