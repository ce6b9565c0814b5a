/* task.xml: one task in BOINC's own element names. Saved work units and run directories have it. */
#pragma once

#include "task/task.h"

#define TASK_FILE "task.xml"

const char *task_file_text(Arena *arena, const Task *task);
/* The files are looked for in `files/` beside it, or else in a run directory's project directory.
 * A checkpoint is `checkpoint/` or that run's slot. */
bool task_file_read(Arena *arena, const char *path, Task *task, Error *error);
