/* Keeps one verified copy of each large input, which the runs of a batch or a bisect share by hard
 * links. Several processes may use the folder at once. */
#pragma once

#include "task/task.h"

bool is_worth_sharing(const char *path);
/* Makes `target` from the folder's copy of the file's source, and gives that copy's MD5. */
bool shared_input_take(Arena *arena, const char *folder, TaskFile *file, const char *target,
                       const char **md5, Error *error);
/* Gives true if an app has written to a file that this run shared. That file is never shared
 * again. */
bool shared_inputs_were_changed(const char *folder, const Task *task,
                                const char *project_directory);
