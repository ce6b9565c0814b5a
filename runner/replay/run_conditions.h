/* Keeps in the run directory what a bug report of the run will need, and could not learn later. */
#pragma once

#include "bundle/conditions.h"
#include "replay/replay.h"

/* This holds checkpoint/ and files/ as they were before a resumed app changed them. */
#define RESUMED_FROM_FOLDER "data/resumed-from"

/* Returns the conditions of a run with these options on this host, without its drivers. */
Conditions conditions_of_options(Arena *arena, const ReplayOptions *options, bool resumes);
/* Call this before the app starts, since a failing driver may take the whole host down. */
bool run_conditions_keep(const char *root, const ReplayOptions *options, const Slot *slot,
                         Error *error);
void add_drivers_of_run(Arena *arena, const ReplayOptions *options, const Report *report,
                        HostFacts *host);
/* Adds the GPUs and their drivers, if the run did not pass and may have used one. If that fails,
 * `capture` asks the drivers itself. */
void run_conditions_add_drivers(const ReplayOptions *options, const Report *report);
/* Points the task's checkpoint and outputs at a folder with checkpoint/ and files/. */
void task_use_saved_checkpoint(Arena *arena, Task *task, const char *folder);
/* Copies the app's own files and its outputs into `folder`, as they are now. */
bool keep_checkpoint(const char *folder, const Slot *slot, Error *error);
