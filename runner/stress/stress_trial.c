#include "stress/stress_trial.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"
#include "compare/results.h"
#include "experiment/cleanup.h"
#include "replay/restarts.h"
#include "stress/loss.h"
#include "stress/undisturbed.h"
#include "stress/window.h"

#include <math.h>

#define PERIOD_OPTION "--checkpoint-period"

/* An app may need long to read its checkpoint, but not longer than several whole runs. */
static const double least_stall_seconds = 60, stall_runs = 3;
static const double least_patience = 20, patience_gaps = 4;

static Words disturbance_words(Arena *arena, Disturbances disturbances)
{
    Words words = {0};
    FOR_EACH (disturbance, disturbances)
        words_extend(arena, &words,
                     WORDS(arena, DISTURB_OPTION, disturbance_text(arena, disturbance)));
    return words;
}

const char *repeating_command(Arena *arena, const StressedTask *task, const char *scenario,
                              Disturbances disturbances)
{
    if (!scenario) {
        ReplayOptions options = stress_trial_of(arena, task).options;
        Words words = words_copy(arena, options.task_words);
        words_extend(arena, &words, options.run_words);
        return text_format(arena, "boinc-replay run %s", shell_command(arena, words));
    }
    Words words = words_copy(arena, task->command);
    words_extend(arena, &words, WORDS(arena, "--scenario", scenario));
    words_extend(arena, &words, disturbance_words(arena, disturbances));
    return text_format(arena, "boinc-replay stress %s", shell_command(arena, words));
}

Trial stress_trial_of(Arena *arena, const StressedTask *task)
{
    Trial trial = *task->trial;
    ReplayOptions *options = &trial.options;
    options->disturbances = (DisturbancePlan){0};
    options->run_words = words_copy(arena, options->run_words);
    if (options->checkpoint_period == 0) {
        options->checkpoint_period = 1;
        words_extend(arena, &options->run_words, WORDS(arena, PERIOD_OPTION, "1"));
    }
    return trial;
}

Report run_stress_trial(Arena *arena, const StressedTask *task, const Trial *trial,
                        const char *name)
{
    const char *folder = path_not_taken(arena, path_join(arena, task->directory, name));
    return trial_run(arena, task->experiment, trial, folder);
}

static void set_limits(Arena *arena, const Undisturbed *undisturbed, ReplayOptions *options)
{
    const Observation *observation = undisturbed->report.observation;
    Limits *limits = &options->limits;
    if (limits->stall == default_limits().stall)
        limits->stall =
            fmin(limits->stall, fmax(least_stall_seconds, stall_runs * observation->time.wall));
    if (!undisturbed->is_window) {
        options->disturbances.whole_task_reports = (unsigned)undisturbed->log->reports.count;
        options->disturbances.whole_task_cpu_seconds =
            observation->use.user_seconds + observation->use.system_seconds;
        return;
    }
    options->disturbances.digests_state = true;
    options->disturbances.patience =
        fmax(least_patience, patience_gaps * undisturbed->longest_checkpoint_gap);
    double fraction = observation->work.fraction_done;
    if (fraction > 0 && fraction < 1)
        limits->stop_at_fraction = fraction;
    else
        limits->stop_after = observation->time.wall;
    words_extend(arena, &options->run_words,
                 WORDS(arena, "--stop-after",
                       isfinite(limits->stop_after) ? text_format(arena, "%g", limits->stop_after)
                                                    : text_format(arena, "%g%%", 100 * fraction)));
}

/* The usual rules may put a difference down to chance, which the strict ones do not. */
static bool may_differ_by_chance(Arena *arena, const Task *task, const char *expected,
                                 const char *actual)
{
    Comparisons usual = compare_folders(arena, rules_of_task(arena, task),
                                        result_names(arena, task), expected, actual);
    return differ_only_by_chance(usual);
}

static Comparisons compare_whole(Arena *arena, const Undisturbed *undisturbed, StressRun *run)
{
    const Report *report = &run->report;
    const char *expected = run_directory_at(arena, undisturbed->report.run_directory).results,
               *actual = run_directory_at(arena, report->run_directory).results;
    Comparisons all = compare_folders(arena, rules_of_repeatable_task(arena, report->task),
                                      result_names(arena, report->task), expected, actual),
                telling = {0};
    const char *tolerated = tolerance_summary(arena, all), *loss = NULL;
    FOR_EACH (comparison, all) {
        if (!proves_nothing(comparison))
            *LIST_ADD(arena, &telling) = *comparison;
        if (!loss && comparison_matches(comparison) == NO)
            loss = loss_sentence(arena, comparison, path_join(arena, expected, comparison->name),
                                 path_join(arena, actual, comparison->name));
    }
    run->may_differ_by_chance = loss && report->task->layout->result_method &&
                                may_differ_by_chance(arena, report->task, expected, actual);
    run->compared = loss                                ? loss
                    : comparisons_match(telling) != YES ? NULL
                    : tolerated                         ? tolerated
                                                        : "Its results match the undisturbed ones.";
    return telling;
}

static bool has_results(const Report *report)
{
    Cause cause = report->verdict->cause;
    return report->run_directory && report->observation &&
           (cause_verdict(cause) == VERDICT_PASS || cause == CAUSE_NO_EVIDENCE ||
            cause == CAUSE_RESULT_DIFFERS);
}

static void compare(Arena *arena, const Undisturbed *undisturbed, StressRun *run)
{
    Report *report = &run->report;
    Comparisons comparisons = undisturbed->is_window
                                  ? compare_window(arena, undisturbed, report, &run->compared)
                                  : compare_whole(arena, undisturbed, run);
    Error error;
    if (comparisons.count) {
        report->verdict = verdict_with_comparisons(arena, report->verdict, comparisons);
    } else if (!undisturbed->is_window) {
        error_set(&error, CAUSE_NO_EVIDENCE,
                  "The task left no result that could be compared; --output NAME names one.");
        report->verdict = verdict_with_error(arena, report->verdict, &error);
    }
    run_directory_amend(arena, report, NULL);
}

StressRun run_and_compare(Arena *arena, const StressedTask *task, const char *name,
                          Disturbances disturbances, bool is_open_ended, const Trial *given)
{
    Trial trial = given ? *given : stress_trial_of(arena, task);
    ReplayOptions *options = &trial.options;
    options->disturbances = (DisturbancePlan){disturbances, .is_open_ended = is_open_ended};
    options->spares_inotify = true;
    words_extend(arena, &options->run_words, disturbance_words(arena, disturbances));
    set_limits(arena, task->undisturbed, options);
    StressRun run = {disturbances, .report = run_stress_trial(arena, task, &trial, name)};
    if (has_results(&run.report))
        compare(arena, task->undisturbed, &run);
    run.cause = run.report.verdict->cause;
    if (run.report.observation && run.report.observation->disturbed)
        FOR_EACH (made, run.report.observation->disturbed->made)
            *LIST_ADD(arena, &run.made) = *made->what;
    return run;
}

bool has_failed(const StressRun *run)
{
    return cause_verdict(run->cause) == VERDICT_FAIL || cause_verdict(run->cause) == VERDICT_HANG;
}

void discard_run_data(const StressedTask *task, const StressRun *run)
{
    SCOPED_ARENA(scratch);
    const char *root = run->report.run_directory;
    if (task->options->keep || !root)
        return;
    remove_run_inputs(root);
    remove_tree(path_join(&scratch, root, STOPPED_FOLDER));
}
