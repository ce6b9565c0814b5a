/* The expected results of a saved work unit. */
#pragma once

#include "bundle/private.h"

#define EXPECTED_FOLDER "expected"

typedef struct {
    const char *name; /* logical */
    const char *path; /* NULL if it is given as `text` */
    const char *text;
} Result;

typedef LIST(Result) Results;

/* Those of the task's results that a folder holds under their logical names. */
Results results_in(Arena *arena, const Task *task, const char *folder);
/* Makes `folder`, with scrubbed copies and their checksums. `privacy` may be NULL. */
bool results_write(const char *folder, Results results, const Privacy *privacy, Error *error);
/* Replaces those of the work unit at `path`, a folder or an archive, in one step. */
bool expected_store(const char *path, Results results, const Privacy *privacy, Error *error);
