/* Changes a task as the user's options ask. */
#pragma once

#include "task/profile.h"
#include "task/request.h"

/* Replaces the main program, and brings the libraries that it needs from beside it. */
void task_use_program(Arena *arena, Task *task, const char *path);
void task_add_libraries_beside(Arena *arena, Task *task, const char *program);
/* Applies every option except the choice of the program. */
bool task_adjust(Arena *arena, Task *task, const TaskRequest *request, Error *error);
/* Adds a file under its name on disk, with a number in front if another file has that name. */
TaskFile *task_add_source(Arena *arena, Task *task, FileRole role, const char *path);
TaskFile *task_add_output(Arena *arena, Task *task, const char *open_name);
/* Returns true if `name`, as in `--app einstein`, fits the task's app, project or profile. */
bool task_is_of_app(const Profiles *profiles, const Task *task, const char *name);
