#include "tune/tune.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/write.h"
#include "experiment/fingerprint.h"
#include "task/app_config.h"
#include "task/arguments.h"
#include "task/container.h"
#include "tune/advice.h"
#include "tune/confirm.h"
#include "tune/tune_journal.h"
#include "tune/tune_report.h"

#include <math.h>
#include <string.h>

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

/* The user's --extra-args become part of the version's command line, since app_config.xml must
 * give all that was measured. */
static bool apply_users_changes(Arena *arena, const TuneOptions *options, Task *task, Error *error)
{
    const XmlNode *config = NULL;
    if (options->app_config && !is_file(options->app_config))
        return FAIL(error, CAUSE_MISSING_INPUT, "--app-config: cannot find the file %s",
                    options->app_config);
    if (options->app_config &&
        (!xml_read_optional(arena, options->app_config, "app_config", &config, error) ||
         !app_config_apply(arena, config, &task->version, error)))
        return false;
    Usage *usage = &task->version.usage;
    FOR_EACH (word, task->extra_args)
        usage->cmdline = text_trim(
            arena, text_format(arena, "%s %s", usage->cmdline, quote_argument(arena, *word)));
    task->extra_args = (Words){0};
    return strlen(usage->cmdline) <= LONGEST_CMDLINE ||
           FAIL(error, CAUSE_USAGE,
                "the app's own arguments have more than the %d bytes that "
                "app_config.xml can hold; give them with --cmdline",
                LONGEST_CMDLINE);
}

static bool load_builds(Tuner *tuner, Error *error)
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
        if (!trial_load(arena, trial, error) || !check_task(arena, trial, request->replay, error) ||
            !apply_users_changes(arena, &request->options, &trial->selection.task, error))
            return false;
        tuner->fingerprint = text_copy(arena, fingerprint_of_trial(trial, tuner->fingerprint).text);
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
    if (!task_uses_gpu(task) || waits == WAITS_ONLY_SPINNING || (waits != WAITS_BOTH && !spins))
        return;
    Error error = {.text = "a container does not get the client's variables"};
    if (!task->container && sleep_variables(tuner->arena, task, &(Words){0}, &error))
        space_add_sleeping_waits(tuner->arena, &tuner->space);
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

static bool search_and_confirm(Tuner *tuner, Error *error)
{
    const TuneOptions *options = &tuner->request->options;
    Search search = {tuner->arena,
                     &tuner->space,
                     &tuner->findings->table,
                     options->most_trials ? (size_t)options->most_trials : USUAL_MOST_TRIALS,
                     try_setting,
                     tuner};
    Row *present = row_at(&search, space_present(&tuner->space));
    if (options->sweeps && space_size(&tuner->space) > LARGEST_SWEEP)
        return FAIL(error, CAUSE_USAGE, "--sweep takes at most %d settings, and these are %.0f",
                    LARGEST_SWEEP, space_size(&tuner->space));
    return survey_task(tuner, present, error) && try_setting(tuner, present, error) &&
           search_space(&search, options->sweeps, error) && confirm_winner(tuner, &search, error);
}

/* Gives false for an error that is not the task's own. */
static bool conclude_early(const Tuner *tuner, const Error *error)
{
    Arena *arena = tuner->arena;
    TuneFindings *findings = tuner->findings;
    const Row *present = findings->table.rows.count ? findings->table.rows.items[0] : NULL;
    findings->cause = error->cause;
    if (error->cause == CAUSE_INTERRUPTED && present) {
        findings->summary = "The search was interrupted, so nothing is recommended.";
        return true;
    }
    if (!present || !(row_failure(present) || row_difference(present)))
        return false;
    findings->summary = text_format(arena, "The task does not pass as it stands: %s",
                                    row_remark(arena, findings, present));
    if (row_failure(present) || !tuner->reference)
        return true;
    findings->cause = CAUSE_NO_EVIDENCE;
    findings->summary = text_format(
        arena,
        "No setting can be checked, since two runs of the task as it stands gave different "
        "results%s. If that is harmless, --rule FILE says what may differ. %s",
        present->setting.tasks > 1 ? ", one alone and one beside others" : "",
        row_remark(arena, findings, present));
    findings->results_vary = true;
    return true;
}

/* Nothing of an earlier conclusion may stay, or a user could install it by mistake. */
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
    FOR_EACH (name, WORDS(arena, TUNE_FILE, APP_CONFIG_FILE, DROP_IN_FILE))
        remove_file(path_join(arena, directory, *name));
    return experiment_start(experiment, header, experiment->earlier.entries, error);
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
    bool has_conclusion = load_builds(&tuner, error) &&
                          read_users_config(arena, &request->options, findings, &config, error) &&
                          space_of_task(arena, request, findings->task, most_tasks_allowed(&config),
                                        &tuner.space, error) &&
                          start_directory(&tuner, header, error) &&
                          (search_and_confirm(&tuner, error) || conclude_early(&tuner, error));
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
    return (!findings->best ||
            give_advice(arena, request, &tuner.space, &config, findings, error)) &&
           file_write(path_join(arena, findings->directory, TUNE_FILE), tune_json(arena, findings),
                      0666, error);
}
