/* Says how long each phase may go without progress. Times are in seconds, and INFINITY means no
 * limit. */
#pragma once

#include "watch/observation.h"

/* boinc_finish sleeps for so long before the app exits. */
enum { FINISH_SLEEP_SECONDS = 2 };

typedef struct {
    double startup, stall, total;
    /* A stop point counts from the app's launch, counts from when it initialised BOINC, or is a
     * fraction done. */
    double stop_after, stop_after_startup, stop_at_fraction;
    bool stop_at_checkpoint; /* The first one that the app reports is a stop point too. */
    /* The run is ended at once, since nobody wants the tool's report. */
    bool abandon_at_stop_point;
} Limits;

Limits default_limits(void);
/* Gives true if the user has given any kind of --stop-after. */
bool has_stop_point(const Limits *limits);
double hang_limit(const Limits *limits, Phase phase);
/* Gives the time without progress after which we warn that the app may be stuck. `longest_quiet` is
 * the longest pause that it has come out of so far. */
double stall_warning_limit(Phase phase, double longest_quiet);
