/* A run's directory holds report.json, task.xml, run.json, rerun.sh, data/, results/ and tool/. */
#pragma once

#include "report/report.h"

typedef struct {
    const char *root, *data, *results, *expected, *tool; /* All are absolute. */
    const char *topmost_made; /* This is the highest directory that we created for it, or NULL. */
} RunDirectory;

RunDirectory run_directory_at(Arena *arena, const char *path);
/* `out` must be absent or empty. If it is NULL, a new directory is made under ./replays. */
bool run_directory_create(Arena *arena, const char *out, const char *label, RunDirectory *run,
                          Error *error);
/* Gives true if `run_directory_create` made it, in which case it may be removed. */
bool run_directory_is_ours(const char *path);
/* Puts things back as they were before `run_directory_create`. */
void run_directory_discard(const RunDirectory *run);
/* Fills results/, compares them with expected/, and writes report.json. If any of that fails, the
 * run no longer passes. */
void run_directory_conclude(Arena *arena, const RunDirectory *run, const Slot *slot,
                            Report *report);

/* Writes the report again. If `failure` is not NULL, it is added to the verdict first. */
void run_directory_amend(Arena *arena, Report *report, const Error *failure);
bool run_directory_write_report(Arena *arena, const char *root, const Report *report, Error *error);
