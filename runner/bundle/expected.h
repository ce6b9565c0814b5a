/* Writes and replaces the expected results of a saved work unit. */
#pragma once

#include "privacy/scrub.h"
#include "task/task.h"

#define EXPECTED_FOLDER "expected"

typedef struct {
    const char *name; /* This is the logical name, by which the app opens it. */
    const char *path; /* This is NULL if the content is given as `text`. */
    const char *text;
} Result;

typedef LIST(Result) Results;

typedef struct {
    Scrubber *scrubber;
    const Treatment *treatment;
    Rules rules; /* These tell whether a replacement affects the comparison. */
} ResultScrubbing;

/* Returns those of the task's results that a folder holds under their logical names. */
Results results_in(Arena *arena, const Task *task, const char *folder);
/* Makes `folder`, with copies of the results and their checksums. `scrubbing` may be NULL. */
bool results_write(const char *folder, Results results, const ResultScrubbing *scrubbing,
                   Error *error);
/* Scrubs the copies in such a folder, and notes each that changes. */
bool results_scrub(const char *folder, Results results, const ResultScrubbing *scrubbing,
                   Error *error);
/* Replaces the expected results of the work unit at `path`, a folder or an archive, in one step.
 * `work` is a temporary folder on the same file system. */
bool expected_store(const char *work, const char *path, Results results,
                    const ResultScrubbing *scrubbing, Error *error);
