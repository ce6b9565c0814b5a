/* From the user's --wu and --app to one task that is ready to run. */
#pragma once

#include "task/request.h"

typedef struct {
    Task task;
    const char *unpacked; /* a temporary folder that holds the task's files, or NULL */
} Selection;

bool select_task(Arena *arena, const TaskRequest *request, Selection *selection, Error *error);
void selection_release(Selection *selection);
#define SCOPED_SELECTION(name) CLEANUP(selection_release) Selection name = {0}
