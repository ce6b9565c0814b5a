#include "stress/undisturbed.h"

#include "base/clock.h"
#include "stress/stress_trial.h"
#include "watch/resumption.h"

#include <math.h>

/* Unless the user says otherwise, a task that would take over 20 minutes gets a window of 2. */
static const double usual_window = 120, longest_whole_task = 1200;
static const double earliest_share = 0.25;
/* Without a fraction done, only a short last start shows that the app went on. */
static const double share_without_fractions = 0.6;

static size_t report_index(StatusReports reports, double share)
{
    return (size_t)fmin(fmax(round(share * (double)reports.count) - 1, 0),
                        (double)reports.count - 1);
}

/* It lies halfway to the report before, so that a slightly slower run reaches it at the same one.
 */
Moment moment_at_share(const Undisturbed *undisturbed, double share)
{
    SCOPED_ARENA(scratch);
    StatusReports reports = undisturbed->log->reports;
    if (!reports.count || share <= 0)
        return (Moment){0};
    const StatusReport *report = &reports.items[report_index(reports, share)], *lower = report;
    while (lower > reports.items && lower->fraction >= report->fraction)
        lower--;
    if (report->fraction <= 0 || report->fraction >= 1 || lower->fraction >= report->fraction)
        return (Moment){.seconds = round(report->at - reports.items[0].at) + 0.5};
    double middle = (lower->fraction + report->fraction) / 2;
    double unit = pow(10, floor(log10((report->fraction - lower->fraction) / 4)));
    return (Moment){.fraction = round(middle / unit) * unit};
}

double earliest_telling_share(const Undisturbed *undisturbed, unsigned later_reports)
{
    StatusReports reports = undisturbed->log->reports;
    const StatusReport *telling = first_telling_report(reports);
    if (!telling)
        return share_without_fractions;
    return fmax(earliest_share,
                (double)(telling - reports.items + later_reports) / (double)reports.count);
}

double share_at_time(const Undisturbed *undisturbed, double at)
{
    StatusReports reports = undisturbed->log->reports;
    double earlier = 0;
    FOR_EACH (report, reports)
        earlier += undisturbed->report.observation->time.began_at + report->at < at;
    return reports.count ? earlier / (double)reports.count : 0;
}

static void count_checkpoints(Undisturbed *undisturbed)
{
    double last = 0;
    FOR_EACH (report, undisturbed->log->reports) {
        if (!report->checkpointed)
            continue;
        undisturbed->checkpoints++;
        undisturbed->can_resume |= report->fraction < 1;
        undisturbed->longest_checkpoint_gap =
            fmax(undisturbed->longest_checkpoint_gap, report->at - last);
        last = report->at;
    }
}

static const char *summary_of(Arena *arena, const Undisturbed *undisturbed)
{
    return text_format(arena, "%s It reported %u checkpoint%s.",
                       undisturbed->report.verdict->summary, undisturbed->checkpoints,
                       plural(undisturbed->checkpoints));
}

ScenarioResult run_undisturbed(Arena *arena, StressedTask *task)
{
    double window = task->options->window;
    Trial trial = stress_trial_of(arena, task);
    trial.options.limits.stop_after = window > 0 ? window : usual_window;
    trial.options.disturbances =
        (DisturbancePlan){.surveys = true,
                          .digests_state = isfinite(window),
                          .whole_task_seconds = window > 0 ? 0 : longest_whole_task};
    Report report = run_stress_trial(arena, task, &trial, "undisturbed");
    ScenarioResult result = {"undisturbed",
                             report.verdict->cause,
                             report.verdict->summary,
                             .warnings = report.verdict->warnings,
                             .seconds = report.observation ? report.observation->time.wall : 0,
                             .command = repeating_command(arena, task, NULL, (Disturbances){0}),
                             .run_directory = report.run_directory};
    if (cause_verdict(result.cause) != VERDICT_PASS || !report.observation)
        return result;
    Undisturbed undisturbed = {report, report.observation->disturbed,
                               .is_window = result.cause == CAUSE_STOPPED_EARLY};
    count_checkpoints(&undisturbed);
    task->undisturbed = ARENA_COPY(arena, undisturbed);
    result.summary = summary_of(arena, &undisturbed);
    return result;
}

/* The two seconds for which boinc_finish sleeps are left out. */
double undisturbed_processors(const StressedTask *task)
{
    const Report *report = &task->undisturbed->report;
    const ResourceUse *use = &report->observation->use;
    if (report->verdict->gpu.used != NO && report->observation->gpu->outside.device_files.count)
        return INFINITY;
    return (use->user_seconds + use->system_seconds) / fmax(report->observation->time.wall - 2, 1);
}

const char *window_sentence(Arena *arena, const StressedTask *task)
{
    const Undisturbed *undisturbed = task->undisturbed;
    if (!undisturbed || !undisturbed->is_window)
        return NULL;
    const Observation *observation = undisturbed->report.observation;
    return text_format(
        arena,
        "Only the first %s of the task were tested, up to %.3g %%. A pass shows that the app stops "
        "and goes on there. It does not show that the final result would be right; --window all "
        "does.",
        duration_text(arena, observation->time.wall), 100 * observation->work.fraction_done);
}
