#include "tune/tune.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/write.h"
#include "bundle/host.h"
#include "experiment/fingerprint.h"
#include "task/app_config.h"
#include "task/container.h"
#include "tune/advice.h"
#include "tune/attempt.h"
#include "tune/client_waits.h"
#include "tune/confirm.h"
#include "tune/tune_journal.h"
#include "tune/tune_report.h"

#include <math.h>

enum { USUAL_MOST_TRIALS = 6, LARGEST_SWEEP = 200 };
/* An app that uses less of a core than this does not spin. */
static const double spinning_cores = 0.3;

static void release_trial(void *trial)
{
    trial_release(trial);
}

static bool check_task(Arena *arena, Trial *trial, const ReplayOptions *given, Error *error)
{
    Task *task = &trial->selection.task;
    if (!task->layout->has_app_config)
        return FAIL(error, CAUSE_USAGE,
                    "tune finds settings for BOINC's app_config.xml, and %s has none; batch with "
                    "--variant compares arguments",
                    task->layout->client_name);
    if (task->version.is_sporadic)
        return FAIL(error, CAUSE_USAGE, "a sporadic app has no tasks an hour to measure");
    if (task->resume)
        return FAIL(error, CAUSE_USAGE,
                    "tune times tasks from their beginning, and not from a checkpoint");
    return trial_check_added_options(trial, given, "tune", error) &&
           task_find_container(arena, task, error) &&
           runtime_check_use(task, (RuntimeUse){.has_client = true}, error);
}

/* What was right or failed with one driver or card says nothing of another. */
static const char *with_drivers(Arena *arena, const Trial *trial, const char *fingerprint)
{
    HostFacts host = {0};
    if (task_uses_gpu(&trial->selection.task))
        host_add_drivers(arena, trial->options.variables, trial->options.opencl, &host);
    Words words = WORDS(arena, fingerprint);
    words_extend(arena, &words, host.facts[HOST_GPUS]);
    words_extend(arena, &words, host.facts[HOST_DRIVERS]);
    return words_join(arena, words, "\n");
}

static bool load_builds(Tuner *tuner, UsersConfig *config, Error *error)
{
    Arena *arena = tuner->arena;
    const TuneRequest *request = tuner->request;
    tuner->fingerprint = fingerprint_of_options(arena, request->identity);
    for (size_t i = 0; i == 0 || i < request->builds.count; i++) {
        Trial *trial = arena_alloc(arena, sizeof *trial);
        *trial = (Trial){.request = *request->task, .options = *request->replay};
        arena_on_release(arena, release_trial, trial);
        trial->request.unpack_in = tuner->experiment->temporary;
        if (request->builds.count > 1) {
            trial->request.program = request->builds.items[i];
            trial->options.task_words = words_with_one_value(arena, trial->options.task_words,
                                                             "--app", trial->request.program);
        }
        Task *task = &trial->selection.task;
        if (!trial_load(arena, trial, error) || !check_task(arena, trial, request->replay, error) ||
            (i == 0 && !read_users_config(arena, &request->options, task, config, error)) ||
            (request->options.app_config &&
             !app_config_apply(arena, config->root, &task->version, error)))
            return false;
        const char *earlier =
            i ? tuner->fingerprint : with_drivers(arena, trial, tuner->fingerprint);
        tuner->fingerprint = text_copy(arena, fingerprint_of_trial(trial, earlier).text);
        *LIST_ADD(arena, &tuner->builds) = *trial;
    }
    tuner->findings->task = &tuner->builds.items->selection.task;
    return true;
}

static void consider_sleeping_waits(Tuner *tuner)
{
    const Trial *trial = tuner->builds.items;
    const Task *task = &trial->selection.task;
    WaitsToTry waits = tuner->request->options.waits;
    bool spins = tuner->survey.cores >= spinning_cores && !trial->options.probes.cpu_as_gpu;
    if (!task_uses_gpu(task) || present_sleeps(tuner->findings) || waits == WAITS_ONLY_SPINNING ||
        (waits != WAITS_BOTH && !spins))
        return;
    Error error = {.text = "a container does not get the client's variables"};
    if (!task->container && sleep_variables(tuner->arena, task, (Words){0}, &(Words){0}, &error))
        space_add_waits(tuner->arena, &tuner->space, false);
    else
        words_format(tuner->arena, &tuner->findings->warnings, "sleeping waits were not tried: %s",
                     error.text);
}

static bool survey_task(Tuner *tuner, Row *present, Error *error)
{
    const Measurement *survey = &tuner->survey;
    const TuneOptions *options = &tuner->request->options;
    if (!run_survey(tuner, error))
        return false;
    if (survey->cause != CAUSE_OK || survey->results_match == NO) {
        *LIST_ADD(tuner->arena, &present->trials) = *survey;
        return FAIL(error, survey->cause ? survey->cause : CAUSE_RESULT_DIFFERS, "%s",
                    survey->summary);
    }
    if (options->aim == AIM_ENERGY && isnan(survey->watts))
        return FAIL(error, CAUSE_USAGE,
                    "--aim energy needs a task on an NVIDIA card that reports its power");
    if (options->window > 0 && survey->finished && task_seconds(tuner) > 4 * options->window + 10)
        words_add(tuner->arena, &tuner->findings->notes,
                  "the app reports too little progress for --window, so whole tasks were timed");
    consider_sleeping_waits(tuner);
    tuner->expected_trials = expected_trials(&tuner->space, options->sweeps);
    experiment_note(tuner->experiment, "One task takes about %s, so %s timed, in some %.0f trials.",
                    duration_text(tuner->arena, task_seconds(tuner)),
                    survey->finished ? "whole tasks are" : "only its progress is",
                    tuner->expected_trials);
    return true;
}

/* The search begins again if the times in the journal prove to be outdated. */
static bool search_settings(Tuner *tuner, const Search *search, Error *error)
{
    Rows *rows = &search->table->rows;
    for (;;) {
        Row *present = row_at(search, space_present(&tuner->space));
        choose_series(tuner, present);
        if (try_setting(tuner, present, error) &&
            search_space(search, tuner->request->options.sweeps, error) &&
            confirm_winner(tuner, search, error))
            return true;
        if (tuner->earlier_times != TIMES_OUTDATED)
            return false;
        experiment_note(
            tuner->experiment,
            "The task no longer runs as it did before, so all settings are timed again.");
        *rows = (Rows){0};
        tuner->findings->trials = 1;
        tuner->findings->seconds = tuner->survey.seconds;
    }
}

/* It fails for an error that is neither the task's own nor an interrupt. */
static bool search_and_conclude(Tuner *tuner, Error *error)
{
    const TuneOptions *options = &tuner->request->options;
    TuneFindings *findings = tuner->findings;
    tuner->most_trials = options->most_trials ? (size_t)options->most_trials : USUAL_MOST_TRIALS;
    Search search = {tuner->arena,       &tuner->space, &findings->table,
                     tuner->most_trials, try_setting,   tuner};
    if (client_sleeps(tuner->arena, findings->task))
        space_add_waits(tuner->arena, &tuner->space, true);
    if (options->sweeps && space_size(&tuner->space) > LARGEST_SWEEP)
        return FAIL(error, CAUSE_USAGE, "--sweep takes at most %d settings, and these are %.0f",
                    LARGEST_SWEEP, space_size(&tuner->space));
    if (survey_task(tuner, row_at(&search, space_present(&tuner->space)), error) &&
        search_settings(tuner, &search, error))
        return true;
    const Row *present = row_at(&search, space_present(&tuner->space));
    if (error->cause != CAUSE_INTERRUPTED && (row_failure(present) || row_difference(present)) &&
        conclude_from_present(tuner, error))
        return true;
    findings->cause = error->cause;
    findings->summary = "The search was interrupted, so nothing is recommended.";
    return error->cause == CAUSE_INTERRUPTED;
}

/* A file of an earlier answer must not be installed by mistake, but the user may have edited it. */
static bool start_directory(Tuner *tuner, const json_t *header, Error *error)
{
    Arena *arena = tuner->arena;
    Experiment *experiment = tuner->experiment;
    const char *directory = tuner->findings->directory = experiment->directory.path;
    /* The journal may hold the trials of several builds, and each has results of its own. */
    const char *reference = text_format(arena, "%s/reference-%.12s", directory, tuner->fingerprint);
    tuner->reference = *tuner->findings->task->expected ? NULL : reference;
    if (!refuse_symbolic_link(path_join(arena, directory, "runs"), error) ||
        !refuse_symbolic_link(reference, error))
        return false;
    remove_file(path_join(arena, directory, TUNE_FILE));
    return set_aside(path_join(arena, directory, APP_CONFIG_FILE), error) &&
           set_aside(path_join(arena, directory, DROP_IN_FILE), error) &&
           experiment_start(experiment, header, experiment->earlier.entries, error);
}

bool tune(Arena *arena, const TuneRequest *request, Experiment *experiment, TuneFindings *findings,
          Error *error)
{
    *findings = (TuneFindings){.builds = request->builds, .table.aim = request->options.aim};
    Tuner tuner = {arena, request, experiment, .findings = findings};
    AUTO_JSON json_t *header = tune_journal_header(request->identity);
    UsersConfig config;
    if (!experiment_open(arena, experiment, request->replay->out, &tune_kind, &tune_journal, header,
                         error))
        return false;
    bool has_conclusion = load_builds(&tuner, &config, error) &&
                          space_of_task(arena, request, findings->task, most_tasks_allowed(&config),
                                        &tuner.space, error) &&
                          start_directory(&tuner, header, error) &&
                          search_and_conclude(&tuner, error);
    if (!has_conclusion && !experiment->earlier.entries.count && !findings->trials)
        experiment_discard(experiment, JOURNAL_FILE);
    if (!has_conclusion)
        return false;
    words_extend(arena, &findings->warnings, findings->task->warnings);
    if (findings->trials && experiment->done == experiment->kept && findings->best)
        words_add(arena, &findings->warnings,
                  "nothing was left to run, so these figures are all from before");
    remove_empty_directory(path_join(arena, findings->directory, "runs"));
    experiment_stop(experiment, findings->cause == CAUSE_INTERRUPTED);
    if (findings->best)
        refresh_users_config(arena, &request->options, findings, &config);
    if (findings->best && !give_advice(arena, request, &tuner.space, &config, findings, error)) {
        findings->cause = error->cause;
        findings->summary = text_format(arena, "%s But %s.", findings->summary, error->text);
        findings->best = NULL;
        findings->steps = (Words){0};
    }
    return file_write(path_join(arena, findings->directory, TUNE_FILE), tune_json(arena, findings),
                      0666, error);
}
