/* A process in a container has other paths and other ids than those that we see. */
#pragma once

#include "base/process_tree.h"

bool has_other_root(pid_t pid);
/* Gives the path by which we reach a file that the process has mapped as `path`. */
const char *path_seen_by(Arena *arena, pid_t pid, const char *path);
/* Gives the id by which a thread knows itself. */
pid_t inner_id(pid_t pid, pid_t thread);
/* Gives our id of the thread, in `first` or below it, that knows itself as `id`, or 0. */
pid_t outer_id(pid_t first, pid_t id);
