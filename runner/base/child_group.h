/* Waits for several children that work side by side, and interrupts them together. */
#pragma once

#include "base/child.h"

typedef struct {
    LIST(const Child *) members; /* One that has not started, or has ended, is NO_CHILD. */
    double next_interrupt_at;
} ChildGroup;

/* Tells for each member whether it has written or ended, as soon as one has or the time is up. */
const bool *child_group_wait(Arena *arena, const ChildGroup *group, int milliseconds);
/* Call this until all have ended. A child may miss an interrupt between two of its runs, so it gets
 * another every few seconds. */
void child_group_interrupt(ChildGroup *group);
