#include "inquiry/live.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/path.h"
#include "experiment/cleanup.h"
#include "experiment/fingerprint.h"
#include "inquiry/drivers.h"
#include "replay/expectation.h"

static bool read_result(Arena *arena, const char *directory, json_t *line, JournalEntry *entry)
{
    const char *folder = json_member_text(arena, line, "run");
    LiveRun run = {.summary = json_member_text(arena, line, "summary"),
                   .seconds = json_number_at(line, "seconds")};
    if (!folder || !path_stays_inside(folder) || !run.summary || !(run.seconds >= 0) ||
        !cause_from_word(json_text_at(line, "cause"), &run.cause))
        return false;
    run.directory = path_join(arena, directory, folder);
    entry->key = json_member_text(arena, line, "key");
    entry->result = ARENA_COPY(arena, run);
    return entry->key;
}

const JournalFormat live_journal = {
    .line_name = "a run", .check_header = journal_check_same_header, .read_result = read_result};

/* --cpu-as-gpu hides real GPUs, and a task for a GPU cannot do without it on a processor. So what
 * the user said holds for the suspect only. */
static bool load_for_driver(Arena *arena, const LiveApp *app, const PlayerDriver *driver,
                            ProbeOptions probes, Trial *trial, Error *error)
{
    *trial = (Trial){.request = app->trial.request, .options = app->trial.options};
    ReplayOptions *options = &trial->options;
    probes.cpu_as_gpu = options->probes.cpu_as_gpu;
    if (driver != app->inquiry->suspect)
        probes.cpu_as_gpu = !driver_has_gpu(driver);
    options->probes = probes;
    options->callbacks = app->inquiry->experiment->progress.run;
    if (driver->opencl) {
        trial->request.opencl = options->opencl = driver->opencl;
        options->opencl_driver = driver->opencl->given;
    }
    return trial_load(arena, trial, error);
}

/* A run without a line in the journal was cut off, or its files have changed since. */
static const char *free_directory(Arena *arena, const Experiment *experiment, const char *name)
{
    const char *base =
        path_join(arena, experiment->directory.path, safe_file_name(arena, name, 60));
    const char *path = base;
    remove_run_if_ours(path);
    for (unsigned number = 2; path_exists(path); number++)
        path = text_format(arena, "%s-%u", base, number);
    return path;
}

static bool make_run(LiveApp *app, const char *name, const Trial *trial, LiveRun *run, Error *error)
{
    SCOPED_ARENA(scratch);
    Arena *arena = app->inquiry->arena;
    Experiment *experiment = app->inquiry->experiment;
    const char *directory = free_directory(arena, experiment, name);
    double began_at = running_seconds();
    Report report = trial_run(&scratch, experiment, trial, directory);
    *run = (LiveRun){.cause = report.verdict->cause,
                     .summary = text_copy(arena, report.verdict->summary),
                     .directory = directory,
                     .seconds = running_seconds() - began_at};
    if (report.run_directory)
        (run->cause == CAUSE_INTERRUPTED ? remove_run : remove_run_inputs)(directory);
    return (run->cause != CAUSE_INTERRUPTED && run->cause != CAUSE_SYSTEM_ERROR) ||
           FAIL(error, run->cause, "%s", run->summary);
}

bool live_run(LiveApp *app, const char *name, const PlayerDriver *driver, ProbeOptions probes,
              LiveRun *run, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_TRIAL(trial);
    Experiment *experiment = app->inquiry->experiment;
    if (!load_for_driver(&scratch, app, driver, probes, &trial, error))
        return false;
    Fingerprint fingerprint =
        fingerprint_of_trial(&trial, fingerprint_of_options(&scratch, trial.options.run_words));
    const LiveRun *earlier = journal_find_result(&experiment->earlier, name, fingerprint.text);
    if (earlier && is_file(path_join(&scratch, earlier->directory, REPORT_FILE))) {
        *run = *earlier;
        return true;
    }
    if (!make_run(app, name, &trial, run, error))
        return false;
    AUTO_JSON json_t *line = json_pack(
        "{s:o s:s s:o s:s s:o s:f}", "key", json_text(name), "fingerprint", fingerprint.text, "run",
        json_text(path_name(run->directory)), "cause", cause_word(run->cause), "summary",
        json_text(run->summary), "seconds", run->seconds);
    return experiment_record(experiment, line, error);
}

Answer live_results_agree(LiveApp *app, const LiveRun *expected, const LiveRun *actual)
{
    SCOPED_ARENA(scratch);
    Comparisons comparisons = {0};
    /* The runs have kept their task's rules. */
    TaskRequest request = {.exact = app->trial.request.exact,
                           .trust_validator = app->trial.request.trust_validator};
    if (cause_verdict(expected->cause) != VERDICT_PASS ||
        cause_verdict(actual->cause) != VERDICT_PASS)
        return NO;
    if (expected->cause != CAUSE_OK || actual->cause != CAUSE_OK ||
        !compare_given(&scratch, &request, expected->directory, actual->directory, &comparisons,
                       IGNORED_ERROR))
        return UNKNOWN;
    return comparisons_match(comparisons);
}
