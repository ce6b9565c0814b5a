/* Takes the steps of `explain` in their order, until one of them finds something. */
#pragma once

#include "explain/search.h"
#include "inquiry/live.h"

typedef struct {
    Lead lead;
    /* The conclusion names why the task goes wrong, or a fault that would make it go wrong. */
    bool names_cause;
} Diagnosed;

/* `app` is NULL if there is only a recording. `stall_seconds` limits a play on a reference, which
 * may be much slower than the suspect. */
bool take_steps(Inquiry *inquiry, LiveApp *app, double stall_seconds, Diagnosed *result,
                Error *error);
