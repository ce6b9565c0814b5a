/* Tells what a process could still do, as far as that shows from outside. */
#pragma once

#include "inspect/process.h"

/* Gives true if every thread waits with no time limit, so that the process does nothing until
 * something else wakes it. Gives false also if we may not look. */
bool process_is_idle(pid_t pid);
/* Gives true if it has the file open for writing, or mapped as shared memory. */
bool process_can_write(pid_t pid, const char *path);
