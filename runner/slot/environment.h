/* Sets up the app's environment and priority. Each variable is written as "NAME=VALUE". */
#pragma once

#include "base/variables.h"
#include "slot/slot.h"

/* Gives the user's variables and the library path, which are all that differs from our own
 * environment. */
Words app_variables(Arena *arena, const Slot *slot, Words user_variables);

typedef struct {
    bool change;
    int nice;
    bool idle; /* The thread gets the policy SCHED_IDLE. */
} Priority;

Priority client_priority(const Task *task);
/* Sets it for one thread, or the calling one if `thread` is 0. */
void priority_apply(Priority priority, int thread);
