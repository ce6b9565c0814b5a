#include "watch/stop_point.h"

#include "base/clock.h"

#include <math.h>

static const double shortest_wait = 3, longest_wait = 60;
/* An app that is busy, or has said that it is at 0, gets this long for its first advance. genefer
 * makes one every 10 s. */
static const double first_report_wait = 15;
/* A sporadic app may show nothing until its turn ends, and gets at least this long for that. */
static const double turn_wait = 20;
/* If --timeout is near, this many seconds are left for the app to quit in. */
static const double quit_margin = 2;
/* The app sends a status every second, which we may read a little late. */
static const double status_interval = 1.5;
/* The user is told if a checkpoint is this many seconds overdue. */
static const double checkpoint_patience = 20;

static bool is_at_fraction(const Limits *limits, const Progress *progress)
{
    return progress->observation->work.fraction_done >= limits->stop_at_fraction;
}

static bool is_at_checkpoint(const Limits *limits, const Progress *progress)
{
    return limits->stop_at_checkpoint && progress->observation->work.checkpoints;
}

/* A loop that is stuck may checkpoint too, so the checkpoint alone shows no advance. */
static bool advanced_to_checkpoint(const StopPoint *stop, const Limits *limits,
                                   const Progress *progress)
{
    return is_at_checkpoint(limits, progress) && progress->advances &&
           stop->reached_at - progress->advanced_at < status_interval;
}

bool advanced_at_stop_point(const StopPoint *stop, const Limits *limits, const Progress *progress)
{
    return (stop->is_reached && progress->advances > stop->advances_before) || stop->signs.found ||
           (is_at_fraction(limits, progress) && progress->fraction_has_advanced) ||
           advanced_to_checkpoint(stop, limits, progress) ||
           (stop->is_reached &&
            sporadic_idles_since(&progress->observation->sporadic, stop->reached_at));
}

double time_to_stop_point(const StopPoint *stop, const Limits *limits, const Progress *progress)
{
    const Observation *observation = progress->observation;
    const AppStart *start = progress->start;
    if (progress->phase != PHASE_STARTUP && progress->phase != PHASE_RUNNING)
        return INFINITY;
    if (start->ending == ENDED_AT_STOP_POINT)
        return start->launches.count == stop->asked_launch
                   ? stop->asked_at + QUIT_SECONDS - observation->time.active
                   : 0;
    if (stop->is_reached)
        return fmax(stop->wait_until - observation->time.active,
                    seconds_until_quit_is_allowed(progress));
    if (is_at_fraction(limits, progress) || is_at_checkpoint(limits, progress))
        return 0;
    return fmin(progress->app_started_at + limits->stop_after,
                progress->initialised_at + limits->stop_after_startup) -
           observation->time.active;
}

static double wait_within_timeout(const Limits *limits, const Progress *progress, double seconds)
{
    return fmin(progress->observation->time.active + seconds, limits->total - quit_margin);
}

/* An app whose advances have been far apart gets more time to show the next one. */
static double time_to_wait(const Limits *limits, const Progress *progress)
{
    if (limits->abandon_at_stop_point || progress->phase != PHASE_RUNNING)
        return 0;
    const SporadicLog *sporadic = &progress->observation->sporadic;
    if (sporadic->has_spoken)
        return fmin(fmax(1.5 * sporadic->longest_turn, turn_wait), longest_wait);
    double gap = fmax(progress->advance_gaps[0], progress->advance_gaps[1]);
    return fmin(fmax(1.5 * gap, shortest_wait), longest_wait);
}

static void look_for_signs(Arena *arena, StopPoint *stop, const Limits *limits,
                           const Progress *progress)
{
    /* A sporadic app gives better evidence than any such sign, by ending its turn. */
    if (progress->observation->sporadic.has_spoken || progress->fraction_has_advanced ||
        progress->phase != PHASE_RUNNING || limits->abandon_at_stop_point ||
        progress->start->ending == ENDED_AT_STOP_POINT)
        return;
    work_signs_look(arena, &stop->signs, progress);
    double age = progress->observation->time.active - progress->initialised_at;
    if (stop->signs.is_busy ||
        (progress->status->reports_fraction && progress->observation->work.fraction_done == 0))
        stop->wait_until =
            fmax(stop->wait_until,
                 wait_within_timeout(limits, progress, fmin(1, first_report_wait - age)));
}

/* One report does not tell how fast the app is, and the next is usually a second away. */
static bool lacks_speed(const Limits *limits, const Progress *progress)
{
    const WorkDone *work = &progress->observation->work;
    return work->fraction_done > 0 && work->fraction_done == work->first_fraction &&
           work->zero_fraction_at == 0 && !is_at_fraction(limits, progress) &&
           !is_at_checkpoint(limits, progress) && !progress->observation->sporadic.has_spoken;
}

/* What a sporadic app writes before it has computed in its turn is no reason to stop waiting. */
static bool has_yet_to_compute(const Progress *progress)
{
    const SporadicTurn *turn = sporadic_current_turn(&progress->observation->sporadic);
    return turn && !turn->has_computed;
}

bool stop_point_is_due(Arena *arena, StopPoint *stop, const Limits *limits,
                       const Progress *progress)
{
    if (!stop->is_reached && time_to_stop_point(stop, limits, progress) <= 0)
        *stop = (StopPoint){
            .is_reached = true,
            .reached_at = progress->observation->time.active,
            .wait_until = wait_within_timeout(limits, progress, time_to_wait(limits, progress)),
            .advances_before = progress->advances,
            .signs = work_signs_begin(progress)};
    if (stop->is_reached)
        look_for_signs(arena, stop, limits, progress);
    double left = time_to_stop_point(stop, limits, progress);
    return left <= 0 ||
           (stop->is_reached && isfinite(left) && progress->start->ending != ENDED_AT_STOP_POINT &&
            advanced_at_stop_point(stop, limits, progress) && !lacks_speed(limits, progress) &&
            !has_yet_to_compute(progress) && seconds_until_quit_is_allowed(progress) <= 0);
}

const char *long_wait_notice(Arena *arena, StopPoint *stop, const Limits *limits,
                             const Progress *progress)
{
    const Observation *observation = progress->observation;
    double waited = observation->time.active - progress->initialised_at;
    if (!limits->stop_at_checkpoint || stop->is_reached || stop->has_told_of_wait ||
        progress->phase != PHASE_RUNNING || !protocol_has_messages(observation->protocol) ||
        waited < fmax(observation->checkpoints.period, 0) + checkpoint_patience)
        return NULL;
    stop->has_told_of_wait = true;
    return text_format(
        arena,
        "no checkpoint after %s. Some apps keep their own timer, and some make none. "
        "The run goes on until one comes or the task ends",
        duration_text(arena, waited));
}
