/* The app's command line, built as the client builds it. */
#pragma once

#include "task/task.h"

/* Not the shell's rules: a quote counts only at the start of a word, and nothing is expanded. */
Words split_arguments(Arena *arena, const char *line);
/* As a Windows program's C runtime does. */
Words split_windows_arguments(Arena *arena, const char *line);
/* `word`, quoted if `split_arguments` would otherwise break it up. */
const char *quote_argument(Arena *arena, const char *word);
/* The path of a file in the project directory, as seen from the slot. */
const char *path_from_slot(Arena *arena, const Task *task, const char *physical_name);
/* Empty if the task has no program. */
Words task_argv(Arena *arena, const Task *task);
