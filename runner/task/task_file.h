/* Reads and writes task.xml, which describes one task in BOINC's own element names. Saved work
 * units and run directories have one. */
#pragma once

#include "task/task.h"

#define TASK_FILE "task.xml"

const char *task_file_text(Arena *arena, const Task *task);
/* The task's files are looked for in `files/` beside task.xml, or in a run directory's project
 * directory. Its checkpoint is `checkpoint/`, or that run's slot. */
bool task_file_read(Arena *arena, const char *path, Task *task, Error *error);
