/* Keeps what is known of the checkpoints that an app has reported. A number that was not measured
 * is NAN. */
#pragma once

#include "base/arena.h"

enum { MOST_LISTED_CHECKPOINTS = 100, MOST_CHECKPOINT_FILES = 16 };

typedef struct {
    const char *name;
    double bytes;
} CheckpointFile;

typedef struct {
    unsigned number; /* It counts from 1. */
    /* These two are on the observation's `active` clock. */
    double began_at, reported_at;
    double seconds; /* They last from the first change to one of its files until the last. */
    /* The app reported the first just before the checkpoint, and the second together with it. */
    double fraction_before, fraction_done;
    unsigned status_before; /* That first fraction is from this status of the start. */
    double bytes;
    unsigned file_count; /* It may be more than `files` holds. */
    CheckpointFile files[MOST_CHECKPOINT_FILES];
    const char *unknown_because; /* It is NULL if the files are known. */
} ReportedCheckpoint;

typedef struct {
    /* Once the list is full, each new checkpoint replaces its last. */
    LIST(ReportedCheckpoint) listed;
    unsigned count, measured;
    /* These cover all checkpoints that were measured. */
    double total_seconds, longest_seconds, largest_bytes;
    double period;    /* The app was asked for a checkpoint this often. */
    bool was_awaited; /* The run was to stop at the first one. */
} CheckpointLog;

void checkpoint_log_add(Arena *arena, CheckpointLog *log, ReportedCheckpoint checkpoint);
