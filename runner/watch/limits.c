#include "watch/limits.h"

#include <math.h>

/* The client waits this long for the exit of an app that has finished. */
static const double client_exit_limit = 300;

Limits default_limits(void)
{
    return (Limits){.startup = 120,
                    .stall = 30 * 60,
                    .total = INFINITY,
                    .stop_after = INFINITY,
                    .stop_after_startup = INFINITY,
                    .stop_at_fraction = INFINITY};
}

bool has_stop_point(const Limits *limits)
{
    return isfinite(limits->stop_after) || isfinite(limits->stop_at_fraction) ||
           limits->stop_at_checkpoint;
}

double hang_limit(const Limits *limits, Phase phase)
{
    if (phase <= PHASE_STARTUP)
        return limits->startup;
    if (phase == PHASE_EXIT && isfinite(limits->stall))
        return FINISH_SLEEP_SECONDS + fmin(limits->stall, client_exit_limit);
    return limits->stall;
}

double stall_warning_limit(Phase phase, double longest_quiet)
{
    return phase <= PHASE_STARTUP ? 10 : fmax(30, 4 * longest_quiet);
}
