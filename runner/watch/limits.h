/* How long each phase may go without progress. Times are in seconds; INFINITY is no limit. */
#pragma once

#include "watch/observation.h"

typedef struct {
    double startup, stall, total;
    /* Stop points: since the app started, since it initialised BOINC, and by fraction done. */
    double stop_after, stop_after_startup, stop_at_fraction;
    bool abandon_at_stop_point; /* nobody wants the tool's report */
} Limits;

Limits default_limits(void);
double hang_limit(const Limits *limits, Phase phase);
/* When to say that it may be stuck. `longest_quiet` is the longest pause that it came out of. */
double stall_warning_limit(Phase phase, double longest_quiet);
