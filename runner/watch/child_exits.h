/* BOINC's wrapper logs a child's signal as it logs an exit status, so 11 may be either. But it
 * looks at its child only once a second, and until then the kernel tells anyone how the child
 * ended. */
#pragma once

#include "base/arena.h"

#include <sys/types.h>

/* With looks this far apart, few ends are missed. */
#define CHILD_LOOK_SECONDS 0.2

/* These are statuses as wait() gives them, without those of children that succeeded. */
typedef LIST(int) ChildExits;

/* `wrapper` may be 0. */
void child_exits_note(Arena *arena, pid_t wrapper, ChildExits *exits);
