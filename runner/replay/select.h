/* Turns the user's --wu and --app into one task that is ready to run. */
#pragma once

#include "replay/expectation.h"
#include "task/request.h"

typedef struct {
    Task task;
    const char *unpacked; /* This temporary folder holds the task's files, or it is NULL. */
    const char *unpacked_data_directory;
    ResultSource expected;
} Selection;

bool select_task(Arena *arena, const TaskRequest *request, Selection *selection, Error *error);
/* If `path` is the directory of a run that passed, the task is expected to give that run's results.
 * `path` may be NULL. */
void expect_results_of_passed_run(Arena *arena, const char *path, Task *task);
void selection_release(Selection *selection);
#define SCOPED_SELECTION(name) CLEANUP(selection_release) Selection name = {0}
