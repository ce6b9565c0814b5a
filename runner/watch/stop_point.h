/* Decides when --stop-after ends a run.
 *
 * Earlier progress does not show that the app is still working. Neither does obeying the request to
 * quit, because the API's timer thread does that for it. At the stop point we therefore wait a
 * little for one more advance, or for other signs of work if its fraction done has never risen. */
#pragma once

#include "watch/limits.h"
#include "watch/progress.h"
#include "watch/work_signs.h"

/* The client allows an app this long after asking it to quit. */
enum { QUIT_SECONDS = 60 };

/* Times are on the observation's `active` clock. */
typedef struct {
    bool is_reached;
    double wait_until;
    unsigned advances_before;
    WorkSigns signs;       /* They are looked for only if the fraction done has never risen. */
    double asked_at;       /* The app was asked to quit at this time, */
    unsigned asked_launch; /* and during this one of the tool's launches. */
    double reached_at;
    bool has_told_of_wait;
} StopPoint;

/* Gives the seconds until the stop point needs the next action. */
double time_to_stop_point(const StopPoint *stop, const Limits *limits, const Progress *progress);
/* Call this after each look. It gives true if the app is to be stopped now. */
bool stop_point_is_due(Arena *arena, StopPoint *stop, const Limits *limits,
                       const Progress *progress);
bool advanced_at_stop_point(const StopPoint *stop, const Limits *limits, const Progress *progress);
/* Gives a text for the user, once, if the checkpoint that we wait for is long overdue. Otherwise it
 * gives NULL. */
const char *long_wait_notice(Arena *arena, StopPoint *stop, const Limits *limits,
                             const Progress *progress);
