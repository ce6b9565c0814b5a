/* Finds the failure that `capture` is to save with a task. */
#pragma once

#include "bundle/capture.h"
#include "replay/replay.h"
#include "replay/select.h"

/* Sets `how->source_folder`. It sets `how->bug_report` if --wu names a run that did not pass, or a
 * bug report. If that run was resumed, the task gets the checkpoint that it started from. */
bool find_failure(Arena *arena, const TaskRequest *request, const ReplayOptions *options,
                  Selection *selection, CaptureOptions *how, Error *error);
/* Returns the options that make the task another one than --wu names. */
Words changes_to_task(Arena *arena, const ReplayOptions *options);
