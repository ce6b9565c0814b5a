/* Judges whether a suspension or throttling made the app stand still. An app that takes the request
 * stops reporting whether or not it stops working, so its silence proves nothing. */
#include "base/clock.h"
#include "judge/disturbances.h"

#include <math.h>
#include <stdlib.h>

/* Below this many cores, the app's own work cannot be told from that of the API's timer. */
static const double least_cores = 0.01;
/* An app that works on for the first of these may be in a critical section. The second is too long
 * for one. */
static const double doubtful_seconds = 3.5, too_long_seconds = 15;
static const double notable_share = 0.2;

static bool was_paused(const DisturbanceLog *log, double from, double to)
{
    FOR_EACH (made, log->made)
        if (from < made->ended_at && to > made->at)
            return true;
    return false;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Gives the usual rise in a second, or NAN if most reports show none. On a busy host the app's
 * own second is longer than ours, and it is the one that counts. */
static double usual_rise(const DisturbanceLog *log)
{
    SCOPED_ARENA(scratch);
    LIST(double) rises = {0};
    FOR_EACH (report, log->reports)
        if (report > log->reports.items && report[-1].start == report->start &&
            report[-1].fraction > 0 && report->fraction < 1 &&
            !was_paused(log, report[-1].at, report->at))
            *LIST_ADD(&scratch, &rises) =
                (report->fraction - report[-1].fraction) / fmin(1, report->at - report[-1].at);
    LIST_SORT(rises, compare_numbers);
    return rises.count && rises.items[rises.count / 4] > 0 ? rises.items[rises.count / 2] : NAN;
}

typedef struct {
    double seconds; /* So long lay between the two reports around a pause. */
    double share;   /* The app did this share of its usual work in them, or it is NAN. */
} WorkShare;

static WorkShare work_between(const DisturbanceLog *log, double from, double to)
{
    const StatusReport *before = NULL, *after = NULL;
    FOR_EACH (report, log->reports) {
        before = report->at <= from ? report : before;
        after = !after || after->at < to ? report : after;
    }
    if (!before || !after || after->at <= before->at || after->start != before->start ||
        after->fraction < before->fraction)
        return (WorkShare){0, NAN};
    double seconds = after->at - before->at;
    return (WorkShare){seconds, (after->fraction - before->fraction) / usual_rise(log) / seconds};
}

static bool cpu_use_fell(const PauseFacts *pause, double share)
{
    return pause->cpu_running >= least_cores && pause->cpu_suspended < share * pause->cpu_running;
}

static const char *use_text(Arena *arena, const PauseFacts *pause)
{
    const char *gpu = "";
    if (pause->gpu_suspended == 0)
        gpu = ", and left its GPU idle";
    else if (pause->gpu_suspended > 0)
        gpu =
            text_format(arena, ", and its GPU was up to %.0f %% busy%s", 100 * pause->gpu_suspended,
                        pause->gpu_work_has_owner ? "" : ", perhaps with another program's work");
    return text_format(arena, "it used %.0f %% of a core%s", 100 * pause->cpu_suspended, gpu);
}

static DisturbanceOutcome judge_unstopped(Arena *arena, const Disturbed *made)
{
    const PauseFacts *pause = &made->pause;
    double seconds = made->ended_at - made->at;
    const char *time = duration_text(arena, seconds);
    if (!pause->was_read && seconds >= doubtful_seconds)
        return (DisturbanceOutcome){
            CAUSE_IGNORED_SUSPEND, seconds < too_long_seconds,
            .what = text_format(arena, "It did not read the request in %s", time)};
    if (pause->last_advance_after >= too_long_seconds)
        return (DisturbanceOutcome){CAUSE_IGNORED_SUSPEND,
                                    .what =
                                        text_format(arena, "It was still working %s later", time)};
    if (made->was_cut_short)
        return (DisturbanceOutcome){
            CAUSE_NO_EVIDENCE,
            .what = text_format(arena, "It ended %s later, still suspended", time)};
    const char *use = use_text(arena, pause);
    return (DisturbanceOutcome){
        CAUSE_NO_EVIDENCE,
        .what = text_format(arena, "It did not stand still in %s: %s", time, use),
        .warning = text_format(arena, "while the app was suspended, %s", use)};
}

DisturbanceOutcome judge_suspension(const Assessment *assessment, const Disturbed *made)
{
    Arena *arena = assessment->arena;
    const PauseFacts *pause = &made->pause;
    double still_from = made->at + (pause->stood_still ? made->stop_seconds : 0);
    WorkShare work = work_between(assessment->observation->disturbed, still_from, made->ended_at);
    bool has_rested = pause->stood_still && cpu_use_fell(pause, 0.25);
    if (!has_rested && work.share >= 0.7 && work.seconds >= doubtful_seconds &&
        made->ended_at - made->at >= doubtful_seconds)
        return (DisturbanceOutcome){CAUSE_IGNORED_SUSPEND, work.seconds < too_long_seconds,
                                    .what = "It worked on at its usual speed"};
    if (!pause->stood_still && (made->was_cut_short || !pause->was_read || !(work.share <= 0.25)))
        return judge_unstopped(arena, made);
    if (!has_rested && !(work.share <= 0.5))
        return (DisturbanceOutcome){
            CAUSE_NO_EVIDENCE,
            .what = "Neither its CPU use nor its progress shows that it stopped"};
    const char *use = use_text(arena, pause);
    DisturbanceOutcome outcome = {CAUSE_OK,
                                  .what = text_format(arena, "It stopped its work, but %s", use)};
    if (pause->stood_still)
        outcome.what = text_format(arena, "It stopped after %s. Then %s",
                                   duration_text(arena, made->stop_seconds), use);
    if (pause->cpu_suspended >= notable_share || pause->gpu_suspended >= notable_share)
        outcome.warning = text_format(arena, "while the app was suspended, %s", use);
    return outcome;
}

DisturbanceOutcome judge_throttling(const Assessment *assessment, const Disturbed *made)
{
    Arena *arena = assessment->arena;
    const PauseFacts *pause = &made->pause;
    WorkShare work = work_between(assessment->observation->disturbed, made->at, made->ended_at);
    double most = (1 + made->what->value / 100) / 2;
    const char *taken = text_format(arena, "It took %u suspension%s", pause->suspensions,
                                    plural(pause->suspensions));
    if (pause->suspensions && cpu_use_fell(pause, 0.5))
        return (DisturbanceOutcome){
            CAUSE_OK,
            .what = text_format(arena, "%s, and used %.0f %% of a core in them and %.0f %% between",
                                taken, 100 * pause->cpu_suspended, 100 * pause->cpu_running)};
    if (pause->suspensions && work.share <= most)
        return (DisturbanceOutcome){
            CAUSE_OK, .what = text_format(arena, "%s, and did %.0f %% of its usual work", taken,
                                          100 * work.share)};
    return (DisturbanceOutcome){
        CAUSE_NO_EVIDENCE,
        .what = text_format(arena, "%s, but nothing shows that it slowed down", taken)};
}
