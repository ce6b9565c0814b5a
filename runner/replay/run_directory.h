/* A run's directory: report.json, task.xml, run.json, rerun.sh, data/, results/ and tool/. */
#pragma once

#include "report/report.h"

#define REPORT_FILE "report.json"

typedef struct {
    const char *root, *data, *results, *tool; /* absolute */
    const char *topmost_made; /* the highest directory that we created for it, or NULL */
} RunDirectory;

RunDirectory run_directory_at(Arena *arena, const char *path);
/* `out` must be absent or empty. If it is NULL, a new directory is made under ./replays. */
bool run_directory_create(Arena *arena, const char *out, const char *label, RunDirectory *run,
                          Error *error);
/* Puts things back as they were before `run_directory_create`. */
void run_directory_discard(const RunDirectory *run);
/* Fills results/ and writes report.json. If that fails, so does a verdict that was a pass. */
void run_directory_conclude(Arena *arena, const RunDirectory *run, const Slot *slot,
                            Report *report);
