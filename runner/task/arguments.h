/* Builds the app's command line as the client builds it. */
#pragma once

#include "task/task.h"

/* Splits as the client does, which differs from the shell: a quote counts only at the start of a
 * word, and nothing is expanded. */
Words split_arguments(Arena *arena, const char *line);
/* Splits as a Windows program's C runtime does. */
Words split_windows_arguments(Arena *arena, const char *line);
/* Returns `word`, quoted if `split_arguments` would otherwise break it up. */
const char *quote_argument(Arena *arena, const char *word);
/* Returns the path of a file in the project directory, as seen from the slot. */
const char *path_from_slot(Arena *arena, const Task *task, const char *physical_name);
/* The list is empty if the task has no program. */
Words task_argv(Arena *arena, const Task *task);
