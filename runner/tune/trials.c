#include "tune/trials.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"
#include "tune/host_checks.h"
#include "tune/ranking.h"
#include "tune/tune_journal.h"

#include <math.h>

/* A task is timed whole unless it takes longer than the second figure. */
static const double usual_window = 20, longest_whole_task = 60;
/* A window may be lengthened by these factors, if it is the usual one and if the user gave it. */
static const double usual_stretch = 6, given_stretch = 3;
/* A driver may need a minute to compile kernels that it has not seen. */
static const double least_stall = 20, least_first_stall = 120, stall_tasks = 4, slowest_tasks = 20;
static const double cold_share = 0.04;

double task_seconds(const Tuner *tuner)
{
    return 1 / tuner->survey.rate + tuner->survey.overhead;
}

static Trial trial_of(Arena *arena, const Tuner *tuner, const Setting *setting)
{
    Trial trial = tuner->builds.items[setting->build];
    Task *task = &trial.selection.task;
    ReplayOptions *options = &trial.options;
    Usage *usage = &task->version.usage;
    usage->cmdline = setting->cmdline;
    if (setting->threads)
        usage->avg_ncpus = (double)setting->threads;
    if (task_uses_gpu(task) && usage->gpu_count <= 1)
        usage->gpu_count = 1 / (double)setting->tasks;
    if (tuner->reference && tuner->has_reference)
        task->expected = tuner->reference;
    options->probes.sleeps = setting->sleeps;
    options->probes.avoids_tracing = options->spares_inotify = true;
    options->task_words = words_copy(arena, options->task_words);
    options->run_words = words_copy(arena, options->run_words);
    if (*setting->arguments)
        words_extend(arena, &options->task_words, WORDS(arena, "--extra-args", setting->arguments));
    if (setting->sleeps)
        words_extend(arena, &options->run_words, WORDS(arena, "--gpu-wait", "block"));
    return trial;
}

/* The usual limit of half an hour would hold the search up at a setting that hangs. Each of
 * several copies may be that many times slower than one alone. */
static void set_limits(const Tuner *tuner, const TrialPlan *plan, bool is_first, Limits *limits)
{
    double copies = (double)plan->copies, usual = default_limits().stall;
    double least = is_first ? least_first_stall : least_stall, alone = task_seconds(tuner);
    if (plan->kind == TRIAL_REFILL && isinf(limits->total))
        limits->total = fmax(2 * least, slowest_tasks * copies * alone);
    if (limits->stall != usual)
        return;
    double pause = plan->kind == TRIAL_REFILL ? alone
                   : plan->kind == TRIAL_WINDOW
                       ? tuner->survey.longest_quiet + tuner->survey.overhead
                       : INFINITY;
    limits->stall = fmin(copies * usual, fmax(least, stall_tasks * copies * pause));
}

static void show_progress(void *context, double seconds, double fraction)
{
    SCOPED_ARENA(scratch);
    const Tuner *tuner = context;
    const TuneFindings *findings = tuner->findings;
    double done = (double)findings->trials, each = findings->seconds / done;
    double left = tuner->shows_own_end
                      ? seconds * (1 - fraction) / fraction
                      : fmax(each - seconds, 0) + each * fmax(tuner->expected_trials - done, 0);
    experiment_status(tuner->experiment,
                      text_format(&scratch, "trial %zu, %s%s: %s", findings->trials + 1,
                                  duration_text(&scratch, seconds),
                                  isfinite(left) ? text_format(&scratch, ", about %s left",
                                                               duration_text(&scratch, left))
                                                 : "",
                                  tuner->activity));
}

/* A trial that made the reference stands only while its folder does. */
static const Measurement *earlier_trial(const Tuner *tuner, const TrialPlan *plan, const char *key)
{
    const Measurement *earlier =
        journal_find_result(&tuner->experiment->earlier, key, tuner->fingerprint);
    bool has_lost_results = earlier && plan->keep_results_in && earlier->left_results &&
                            !is_directory(plan->keep_results_in);
    return has_lost_results ? NULL : earlier;
}

static bool make_trial(Tuner *tuner, const Setting *setting, TrialPlan plan, const char *key,
                       Measurement *measurement, Error *error)
{
    SCOPED_ARENA(scratch);
    Trial trial = trial_of(&scratch, tuner, setting);
    const char *variant = text_format(tuner->arena, "%zu %s", setting->build, setting->cmdline);
    bool is_first = !words_contain(tuner->warm_variants, variant);
    words_add_once(tuner->arena, &tuner->warm_variants, variant);
    if (plan.kind != TRIAL_SURVEY)
        set_limits(tuner, &plan, is_first, &trial.options.limits);
    if (plan.keep_results_in)
        remove_tree(plan.keep_results_in);
    plan.trial = &trial;
    plan.experiment = tuner->experiment;
    plan.folder = text_format(&scratch, "%s/runs/%03zu", tuner->findings->directory,
                              tuner->findings->trials + 1);
    plan.show_progress = show_progress;
    plan.context = tuner;
    warn_of_other_users(tuner->arena, tuner->request, tuner->experiment, tuner->findings);
    if (!measure(tuner->arena, &plan, measurement, error))
        return false;
    if (plan.kind == TRIAL_WINDOW && tuner->reference && !tuner->has_reference)
        measurement->finished = 0;
    AUTO_JSON json_t *line = trial_line(key, tuner->fingerprint, measurement);
    /* What lay with the host may be gone by the next time. */
    return cause_verdict(measurement->cause) == VERDICT_ERROR ||
           experiment_record(tuner->experiment, line, error);
}

static bool run_trial(Tuner *tuner, const Setting *setting, TrialPlan plan, const char *purpose,
                      Measurement *measurement, Error *error)
{
    Arena *arena = tuner->arena;
    const char *key = text_format(
        arena, "%s/%ld/%ld/%zu/%s/%s", purpose, plan.copies, setting->threads, setting->build,
        setting->sleeps ? "block" : "spin", as_utf8(arena, setting->cmdline));
    bool may_end = plan.kind == TRIAL_SURVEY || plan.kind == TRIAL_WHOLE;
    plan.keep_results_in = may_end && !tuner->has_reference ? tuner->reference : NULL;
    tuner->activity = printable(arena, setting_title(arena, tuner->findings, setting));
    tuner->shows_own_end = may_end;
    const Measurement *earlier = earlier_trial(tuner, &plan, key);
    if (earlier)
        *measurement = *earlier;
    else if (!make_trial(tuner, setting, plan, key, measurement, error))
        return false;
    tuner->has_reference |= plan.keep_results_in && measurement->left_results;
    tuner->findings->trials++;
    tuner->findings->seconds += measurement->seconds;
    return true;
}

bool run_survey(Tuner *tuner, Error *error)
{
    double given = tuner->request->options.window, window = given > 0 ? given : usual_window;
    TrialPlan plan = {TRIAL_SURVEY, .copies = 1, .window = window,
                      .long_task = given > 0 ? given : longest_whole_task};
    Setting alone = tuner->findings->table.rows.items[0]->setting;
    alone.tasks = 1;
    if (!run_trial(tuner, &alone, plan, "survey", &tuner->survey, error))
        return false;
    tuner->findings->window = tuner->survey.finished || tuner->survey.cause ? 0 : window;
    return true;
}

static TrialPlan plan_for(const Tuner *tuner, TrialKind kind, long copies)
{
    double window = tuner->findings->window, overhead = tuner->survey.overhead;
    double spacing = task_seconds(tuner) / (double)copies;
    return (TrialPlan){
        kind,
        .copies = copies,
        .spacing = kind == TRIAL_REFILL ? spacing : fmin(spacing, window / 2 / (double)copies),
        .window = window,
        .longest_window =
            window * (tuner->request->options.window > 0 ? given_stretch : usual_stretch),
        .overhead = overhead};
}

static void tell_of_trial(const Tuner *tuner, const Row *row, const Measurement *trial)
{
    SCOPED_ARENA(scratch);
    const TuneFindings *findings = tuner->findings;
    double speed = trial_figure(&findings->table, row, trial, FIGURE_SPEED);
    experiment_note(tuner->experiment, "%s: %s%s", setting_title(&scratch, findings, &row->setting),
                    trial->cause
                        ? cause_word(trial->cause)
                        : text_format(&scratch, "%s tasks an hour", figure_text(&scratch, speed)),
                    trial->results_match == NO ? ", and other results" : "");
}

/* A driver compiles a variant's kernels only at its first run. So that run stands only if it is as
 * fast as another variant was at the same load, which shows that it lost no time. */
static bool may_have_been_cold(const Table *table, const Row *row, const Measurement *trial)
{
    bool looks_usual = false;
    FOR_EACH (other, table->rows)
        FOR_EACH (earlier, (*other)->trials) {
            const Setting *setting = &(*other)->setting;
            if (same_variant(setting, &row->setting))
                return false;
            looks_usual |= setting->tasks == row->setting.tasks &&
                           fabs(log(earlier->rate / trial->rate)) < cold_share;
        }
    return row->setting.changes && !looks_usual && trial->cause == CAUSE_OK &&
           trial->results_match != NO;
}

static bool time_setting(Tuner *tuner, const Row *row, Measurement *trial, Error *error)
{
    bool times_window = tuner->findings->window > 0;
    TrialPlan plan =
        plan_for(tuner, times_window ? TRIAL_WINDOW : TRIAL_REFILL, row->setting.tasks);
    plan.is_first_look = !row->trials.count && !tuner->request->options.sweeps;
    const char *purpose = text_format(tuner->arena, "%s-%zu",
                                      times_window         ? "window"
                                      : plan.is_first_look ? "look"
                                                           : "whole",
                                      row->trials.count + 1);
    if (!run_trial(tuner, &row->setting, plan, purpose, trial, error))
        return false;
    return times_window || !may_have_been_cold(&tuner->findings->table, row, trial) ||
           run_trial(tuner, &row->setting, plan, text_format(tuner->arena, "%s-warm", purpose),
                     trial, error);
}

bool try_setting(void *context, Row *row, Error *error)
{
    Tuner *tuner = context;
    Arena *arena = tuner->arena;
    const Table *table = &tuner->findings->table;
    bool is_present = row == table->rows.items[0];
    if (!is_present && !row->trials.count)
        row->ruled_out = obstacle_to_setting(arena, table, &tuner->survey, &row->setting);
    if (row->ruled_out || (!tuner->request->options.sweeps && wrong_relative(table, row)))
        return true;
    Measurement trial;
    if (!time_setting(tuner, row, &trial, error))
        return false;
    *LIST_ADD(arena, &row->trials) = trial;
    tell_of_trial(tuner, row, &trial);
    return !is_present || (trial.cause == CAUSE_OK && trial.results_match != NO) ||
           FAIL(error, trial.cause ? trial.cause : CAUSE_RESULT_DIFFERS, "%s", trial.summary);
}

bool run_to_end(Tuner *tuner, const Row *row, long copies, const char *purpose,
                Measurement *measurement, Error *error)
{
    SCOPED_ARENA(scratch);
    Setting setting = row->setting;
    setting.tasks = copies;
    double speed = exp(row_estimate(&tuner->findings->table, row, FIGURE_SPEED).mean);
    double seconds = copies == 1 ? task_seconds(tuner) : 3600 * (double)copies / speed;
    experiment_note(tuner->experiment, "Running %s to the end, to check the results: about %s.",
                    setting_title(&scratch, tuner->findings, &setting),
                    duration_text(&scratch, seconds));
    return run_trial(tuner, &setting, plan_for(tuner, TRIAL_WHOLE, copies), purpose, measurement,
                     error);
}
