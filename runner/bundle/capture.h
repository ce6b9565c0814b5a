/* Saves a task as a work unit that needs nothing else. */
#pragma once

#include "bundle/expected.h"

typedef struct {
    bool checkpoint, keep_identity, keep_devices;
    const char *shared_inputs; /* see slot/shared_inputs.h; may be NULL */
} CaptureOptions;

typedef struct {
    const char *name, *path;
    bool has_checkpoint, has_expected;
    Words warnings;
    const char *problem; /* why it was not saved, or NULL */
} Captured;

/* `out` must not exist. It is an archive if its name says so, and appears whole or not at all. */
bool capture(Arena *arena, const Task *task, const CaptureOptions *options, const char *out,
             Captured *captured, Error *error);

/* The client has judged its outputs, and has them or has uploaded them. */
bool task_has_succeeded(const Task *task);
/* Empty unless all are there. `lacking` then names the first that is not, or is NULL. */
Results results_of_finished_task(Arena *arena, const Task *task, const char **lacking);

/* checkpoint.c: copies the slot and the begun outputs at a moment when none of them changes. */
bool capture_checkpoint(const Task *task, const char *folder, Error *error);
