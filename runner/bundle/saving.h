/* The steps of one capture share this state. */
#pragma once

#include "bundle/capture.h"
#include "bundle/private.h"

typedef struct {
    Arena *arena;
    const CaptureOptions *options;
    const Task *original;
    Task task; /* This copy of the task is the one that gets scrubbed. */
    Scrubber scrubber;
    Treatments treatments;
    Results results;
    const BugReport *bug; /* This is NULL unless the task has failed. */
    const char *folder;   /* The work unit is put together here. */
    Captured *captured;
} Saving;

/* Takes private text out of the task and out of all that the folder holds. These three functions
 * are in scrub.c. */
bool scrub_work_unit(Saving *saving, Error *error);
ResultScrubbing result_scrubbing(Saving *saving);
/* Adds the warnings that the user should read before sharing the work unit. */
void report_privacy(Saving *saving);

/* Scrubs the copy of the failed run, and writes the rest of the bug report. Call this when the work
 * unit has been scrubbed. It is in failed_run.c. */
bool save_failed_run(Saving *saving, Error *error);
/* Copies the recording of `source_folder` without its private text, if there is one. It is in
 * copy_recording.c. */
bool save_recording(Saving *saving, Error *error);
