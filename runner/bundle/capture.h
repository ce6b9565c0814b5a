/* Saves a task as a self-contained work unit. */
#pragma once

#include "bundle/bug_report.h"
#include "bundle/expected.h"

/* The captures of many tasks into one folder share this, so that none repeats another's work. */
typedef struct {
    Arena *arena;
    const char *work;  /* This is a temporary folder inside that folder. */
    Index clean_files; /* A search has found nothing private in these. */
    /* Warnings about the client hold for all its tasks, and are shown once. */
    Words shown_warnings;
} CaptureSeries;

typedef struct {
    bool checkpoint, keep_identity, keep_devices;
    CaptureSeries *series; /* This may be NULL. */
    /* This failure is saved too. If it is NULL, one that the client has recorded is. */
    const BugReport *bug_report;
    /* The task was read from this run directory or saved work unit, whose recording is saved too.
     * It may be NULL. */
    const char *source_folder;
} CaptureOptions;

typedef struct {
    const char *name, *path;
    bool has_checkpoint, has_expected, has_recording;
    const char *bug_report; /* This is the text to paste, or NULL if no failure was saved. */
    Words warnings;
    const char *problem; /* This says why the task was not saved, or is NULL. */
} Captured;

/* `out` must not exist. It is an archive if its name says so, and appears whole or not at all. */
bool capture(Arena *arena, const Task *task, const CaptureOptions *options, const char *out,
             Captured *captured, Error *error);
/* Adds the results to the work unit at `captured->path`, whose task has finished since it was
 * saved. `options->series` must be set. */
bool capture_results(Arena *arena, const Task *task, const CaptureOptions *options,
                     Captured *captured, Error *error);
/* Refuses a path within a saved work unit, since those are only read. */
bool check_outside_work_unit(const char *path, Error *error);

/* Returns true if the client has accepted the task's outputs, and is uploading or has uploaded
 * them. */
bool task_has_succeeded(const Task *task);
