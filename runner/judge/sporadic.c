#include "judge/sporadic.h"

#include "base/clock.h"

#include <math.h>

static void check_turn(Assessment *assessment, const SporadicTurn *turn)
{
    const AppStart *start = assessment->start;
    const char *stuck_at = start->stop.stuck_at ? start->stop.stuck_at : "";
    if (isnan(turn->let_at))
        add_unknown_check(assessment, "progress", true,
                          "the sporadic app had asked to compute, but had not read the answer "
                          "when --stop-after ended it. %s",
                          stuck_at);
    else if (turn->has_computed && start->stop.was_advancing)
        add_check(assessment, "progress", CAUSE_OK, "the sporadic app was computing");
    else
        add_unknown_check(
            assessment, "progress", true,
            "the sporadic app had been let compute for %s when --stop-after ended it, and was "
            "neither advancing nor idle again%s, so it may be stuck or only slow; a later stop "
            "point can tell%s%s",
            duration_text(assessment->arena, start->limit.reached_at - turn->let_at),
            quote_complaint(assessment), *stuck_at ? ". " : "", stuck_at);
}

static void check_idling(Assessment *assessment, const SporadicLog *log)
{
    const StopFacts *stop = &assessment->start->stop;
    if (!log->completed)
        add_unknown_check(assessment, "progress", true,
                          "the sporadic app %s before --stop-after ended it, and idling does not "
                          "show that it works%s",
                          log->let ? "was let compute, but was not seen to do so"
                                   : "never asked to compute",
                          quote_complaint(assessment));
    else if (!stop->was_advancing)
        add_unknown_check(assessment, "progress", true,
                          "the sporadic app had not answered for %s when --stop-after ended it. %s",
                          duration_text(assessment->arena,
                                        assessment->start->limit.reached_at - log->answered_at),
                          stop->stuck_at);
    else
        add_check(assessment, "progress", CAUSE_OK,
                  "the sporadic app computed when it was let, and was idle again");
}

/* An app that was only said to be sporadic shows by its advances that it needs nobody's leave. */
static bool acts_as_sporadic(const Assessment *assessment)
{
    const Observation *observation = assessment->observation;
    return observation->sporadic.has_spoken ||
           (observation->sporadic.is_sporadic && !observation->sporadic.last.advances);
}

bool check_sporadic_progress(Assessment *assessment)
{
    const SporadicLog *log = &assessment->observation->sporadic;
    if (!acts_as_sporadic(assessment) || assessment->start->stop.was_abandoned)
        return false;
    if (log->is_in_turn)
        check_turn(assessment, sporadic_current_turn(log));
    else
        check_idling(assessment, log);
    return true;
}

void warn_of_sporadic(Assessment *assessment)
{
    if (!assessment->slot->task->version.is_sporadic ||
        assessment->start->ending == ENDED_UNWATCHED)
        return;
    if (!protocol_has_messages(assessment->protocol))
        add_warning(assessment, "the app is sporadic, but without shared memory nothing can let it "
                                "compute, and its idling counts as no progress");
    else if (assessment->start->attached && !assessment->observation->sporadic.has_spoken)
        add_warning(assessment, "the app was taken to be sporadic, but it never said that it was "
                                "idle or that it wanted to compute");
}

const char *sporadic_how_far_text(const Assessment *assessment)
{
    const SporadicLog *log = &assessment->observation->sporadic;
    if (!log->computed)
        return NULL;
    return text_format(assessment->arena, "It is sporadic, and computed %u time%s when it was let.",
                       log->computed, plural(log->computed));
}

bool sporadic_ran_out_of_time(const Assessment *assessment)
{
    const LimitFacts *limit = &assessment->start->limit;
    return assessment->observation->sporadic.is_sporadic &&
           assessment->verdict.cause == CAUSE_TIMEOUT && limit->phase == PHASE_RUNNING &&
           limit->quiet_for < SLOW_NOT_STUCK_SECONDS;
}

bool sporadic_was_stopped_too_soon(const Assessment *assessment)
{
    const SporadicLog *log = &assessment->observation->sporadic;
    return acts_as_sporadic(assessment) && assessment->verdict.cause == CAUSE_NO_EVIDENCE &&
           assessment->start->ending == ENDED_AT_STOP_POINT && (log->is_in_turn || !log->completed);
}
