#include "tune/trials.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"
#include "tune/host_checks.h"
#include "tune/tune_journal.h"

#include <math.h>

/* A task is timed whole unless it takes longer than the second figure. */
static const double usual_window = 20, longest_whole_task = 60;
/* A window may be lengthened by these factors, if it is the usual one and if the user gave it. */
static const double usual_stretch = 6, given_stretch = 3;
/* A driver may need a minute to compile kernels that it has not seen. */
static const double least_stall = 20, least_first_stall = 120, stall_tasks = 4, slowest_tasks = 20;
/* Copies that run only once start within this share of their time, which counts against them. */
static const double whole_spacing = 0.01;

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
    usage->avg_ncpus = setting->avg_ncpus;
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
    /* With --service, the app would otherwise get the client's sleeping waits. */
    options->variables = words_copy(arena, options->variables);
    if (!setting->sleeps && present_sleeps(tuner->findings))
        words_add(arena, &options->variables, GPU_WAIT_VARIABLE "=spin");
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

static const char *key_of(const Tuner *tuner, const Setting *setting, const char *purpose)
{
    return text_format(tuner->arena, "%s/%ld/%ld/%zu/%s/%s", purpose, setting->tasks,
                       setting->threads, setting->build, setting->sleeps ? "block" : "spin",
                       as_utf8(tuner->arena, setting->cmdline));
}

bool is_in_journal(const Tuner *tuner, const Setting *setting, const char *purpose)
{
    return journal_find_result(&tuner->experiment->earlier, key_of(tuner, setting, purpose),
                               tuner->fingerprint);
}

const char *control_purpose(const Tuner *tuner, const Row *faulty)
{
    return key_of(
        tuner, &faulty->setting,
        text_format(tuner->arena, "%u.control%s", tuner->series, faulty->whole ? "-whole" : ""));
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

bool set_aside(const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    return !path_exists(path) ||
           move_path(path, path_not_taken(&scratch, text_format(&scratch, "%s.earlier", path)),
                     MOVE_TO_NEW_NAME, error);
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
    if (plan.keep_results_in && !set_aside(plan.keep_results_in, error))
        return false;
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
    return !key || cause_verdict(measurement->cause) == VERDICT_ERROR ||
           experiment_record(tuner->experiment, line, error);
}

/* A trial without a purpose is made afresh, and left out of the journal. */
static bool run_trial(Tuner *tuner, const Setting *setting, TrialPlan plan, const char *purpose,
                      Measurement *measurement, Error *error)
{
    Arena *arena = tuner->arena;
    const char *key = purpose ? key_of(tuner, setting, purpose) : NULL;
    bool may_end = plan.kind == TRIAL_SURVEY || plan.kind == TRIAL_WHOLE;
    plan.keep_results_in = may_end && !tuner->has_reference ? tuner->reference : NULL;
    tuner->activity = printable(arena, setting_title(arena, tuner->findings, setting));
    tuner->shows_own_end = may_end;
    const Measurement *earlier = key ? earlier_trial(tuner, &plan, key) : NULL;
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
    double window = tuner->findings->window, alone = task_seconds(tuner);
    double spread_over = kind == TRIAL_REFILL   ? alone
                         : kind == TRIAL_WINDOW ? fmin(alone, window / 2)
                                                : fmin(whole_spacing * alone, window / 2);
    double stretch = tuner->request->options.window > 0 ? given_stretch : usual_stretch;
    return (TrialPlan){kind, .copies = copies, .spacing = spread_over / (double)copies,
                       .window = window, .longest_window = window * stretch};
}

bool time_setting(Tuner *tuner, const Setting *setting, const char *purpose, Measurement *trial,
                  Error *error)
{
    TrialPlan plan =
        plan_for(tuner, tuner->findings->window > 0 ? TRIAL_WINDOW : TRIAL_REFILL, setting->tasks);
    return run_trial(tuner, setting, plan, purpose, trial, error);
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
