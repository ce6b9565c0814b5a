#include "inquiry/live.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/path.h"
#include "experiment/cleanup.h"
#include "experiment/fingerprint.h"
#include "gpu/forcing.h"
#include "inquiry/drivers.h"
#include "replay/expectation.h"
#include "task/device.h"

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

bool can_run_app(const PlayerDriver *driver)
{
    return driver && !driver->launcher.count && !driver->build_options;
}

/* --cpu-as-gpu hides real GPUs, and a task for a GPU cannot do without it on a processor. So each
 * driver decides, whatever the user said. The processor takes its vendor from the task's GPU. */
static void choose_opencl_driver(Arena *arena, const LiveApp *app, const PlayerDriver *driver,
                                 Trial *trial)
{
    (void)arena;
    (void)app;
    ReplayOptions *options = &trial->options;
    options->probes.cpu_as_gpu = has_only_processor(driver);
    options->probes.avoids_tracing = true;
    trial->request.needs_gpu |= options->probes.cpu_as_gpu;
    trial->request.cpu_as_gpu = options->probes.cpu_as_gpu;
    if (driver->opencl) {
        trial->request.opencl = options->opencl = driver->opencl;
        options->opencl_driver = driver->opencl->given;
    }
}

/* The variables of any other driver than the suspect show one device, which has the number 0. */
static void choose_cuda_driver(Arena *arena, const LiveApp *app, const PlayerDriver *driver,
                               Trial *trial)
{
    ReplayOptions *options = &trial->options;
    trial->request.cpu_as_gpu = options->probes.cpu_as_gpu = false;
    if (driver == app->inquiry->suspect)
        return;
    options->run_words = words_copy(arena, options->run_words);
    FOR_EACH (variable, driver->variables)
        if (!words_contain(options->variables, *variable))
            words_extend(arena, &options->run_words, WORDS(arena, "--env", *variable));
    trial->request.environment = options->variables = driver->variables;
    if (app->device) {
        trial->request.devices = (Devices){0};
        *LIST_ADD(arena, &trial->request.devices) = 0;
    }
}

static bool load_as(Arena *arena, const LiveApp *app, const PlayerDriver *driver,
                    ProbeOptions probes, Trial *trial, Error *error)
{
    static void (*const choose_driver[RECORDED_API_COUNT])(Arena *, const LiveApp *,
                                                           const PlayerDriver *, Trial *) = {
        [RECORDED_OPENCL] = choose_opencl_driver, [RECORDED_CUDA] = choose_cuda_driver};
    trial_release(trial);
    *trial = (Trial){.request = app->trial.request, .options = app->trial.options};
    trial->options.probes = probes;
    trial->options.callbacks = app->inquiry->experiment->progress.run;
    choose_driver[app->inquiry->api](arena, app, driver, trial);
    return trial_load(arena, trial, error);
}

static bool uses_only_cuda(const Task *task)
{
    SCOPED_ARENA(scratch);
    Words apis = task_gpu_needs(&scratch, task).apis;
    return words_contain(apis, API_CUDA) && !words_contain(apis, API_OPENCL);
}

/* The API is known only after the first run, but a CUDA task must not get a processor for it. */
static bool load_for_driver(Arena *arena, LiveApp *app, const PlayerDriver *driver,
                            ProbeOptions probes, Trial *trial, Error *error)
{
    Inquiry *inquiry = app->inquiry;
    const Task *task = &trial->selection.task;
    if (!load_as(arena, app, driver, probes, trial, error))
        return false;
    if (!inquiry->recording && !driver->opencl && trial->options.probes.cpu_as_gpu &&
        uses_only_cuda(task)) {
        inquiry->api = RECORDED_CUDA;
        if (!load_as(arena, app, driver, probes, trial, error))
            return false;
    }
    if (driver == inquiry->suspect)
        app->device = task->devices.count ? task->devices.items[0] : 0;
    app->had_cpu_as_gpu = trial->options.probes.cpu_as_gpu;
    return true;
}

/* Gives the last line that the journal had for the directory when it was opened, or NULL. */
static const JournalEntry *last_line_for(const Experiment *experiment, const char *directory)
{
    const JournalEntry *last = NULL;
    FOR_EACH (entry, experiment->earlier.entries)
        if (text_equal(((const LiveRun *)(*entry)->result)->directory, directory))
            last = *entry;
    return last;
}

/* A directory that a line of the journal names is never used again, or that line would stand for
 * another run. A run without a line was cut off. */
static const char *free_directory(Inquiry *inquiry, const char *name)
{
    Arena *arena = inquiry->arena;
    const Experiment *experiment = inquiry->experiment;
    const char *base =
        path_join(arena, experiment->directory.path, safe_file_name(arena, name, 60));
    for (unsigned number = 1;; number++) {
        const char *path = number == 1 ? base : text_format(arena, "%s-%u", base, number);
        if (last_line_for(experiment, path) || words_contain(inquiry->run_directories, path))
            continue;
        remove_run_if_ours(path);
        if (!path_exists(path)) {
            words_add(arena, &inquiry->run_directories, path);
            return path;
        }
    }
}

static const LiveRun *kept_run(const Experiment *experiment, const char *name,
                               const char *fingerprint)
{
    SCOPED_ARENA(scratch);
    for (const JournalEntry *entry = journal_find(&experiment->earlier, name); entry;
         entry = entry->next) {
        const LiveRun *run = entry->result;
        if (text_equal(entry->fingerprint, fingerprint) &&
            last_line_for(experiment, run->directory) == entry &&
            is_file(path_join(&scratch, run->directory, REPORT_FILE)))
            return run;
    }
    return NULL;
}

static bool make_run(LiveApp *app, const char *name, const Trial *trial, LiveRun *run, Error *error)
{
    SCOPED_ARENA(scratch);
    Arena *arena = app->inquiry->arena;
    Experiment *experiment = app->inquiry->experiment;
    const char *directory = free_directory(app->inquiry, name);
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
    const LiveRun *earlier = kept_run(experiment, name, fingerprint.text);
    if (earlier) {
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
