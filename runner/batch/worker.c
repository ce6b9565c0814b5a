#include "batch/worker.h"

#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "batch/bless.h"
#include "batch/live_client.h"
#include "batch/work_units.h"
#include "bundle/expected.h"
#include "bundle/saved.h"
#include "replay/run_directory.h"
#include "replay/select.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    const BatchPlan *plan;
    const Job *job;
    const char *run;
    int socket;
    WorkerNews told;
} Worker;

bool write_error_report(const char *run, const Error *problem, Error *error)
{
    SCOPED_ARENA(scratch);
    Report report = report_of_error(&scratch, NULL, problem);
    RunDirectory directory;
    return (run_directory_is_ours(run) ||
            run_directory_create(&scratch, run, "", &directory, error)) &&
           run_directory_write_report(&scratch, run, &report, error);
}

static void tell(Worker *worker, WorkerNews news)
{
    worker->told = news;
    write_all(worker->socket, &news, sizeof news);
}

static void on_status(void *context, Phase phase, const Observation *observation)
{
    Worker *worker = context;
    bool sleeps = worker->told.kind == WORKER_SLEEPS;
    if (phase == PHASE_EXIT &&
        (!sleeps || worker->told.gpu_has_room != observation->use.gpu_has_room))
        tell(worker, (WorkerNews){.kind = WORKER_SLEEPS,
                                  .needs = {.memory_bytes = observation->use.resident_bytes},
                                  .gpu_has_room = observation->use.gpu_has_room});
    else if (phase != PHASE_EXIT && sleeps)
        tell(worker, (WorkerNews){.kind = WORKER_WORKS_AGAIN});
}

static TaskRequest request_of(Arena *arena, const BatchPlan *plan, const Job *job)
{
    const Variant *variant = &plan->variants.items[job->variant_index];
    TaskRequest request = *plan->task;
    request.wu = plan->units.items[job->unit_index].path;
    request.program = variant->program;
    request.extra_args = words_copy(arena, request.extra_args);
    words_extend(arena, &request.extra_args, variant->arguments);
    request.devices = (Devices){0};
    request.unpack_in = plan->scratch;
    request.resume_where_possible = request.resume;
    request.resume = false;
    if (plan->options->bless)
        request.expect = "none";
    return request;
}

bool job_select_task(Arena *arena, const BatchPlan *plan, const Job *job, Selection *selection,
                     Error *error)
{
    TaskRequest request = request_of(arena, plan, job);
    return is_saved_work_unit(request.wu) ? select_task(arena, &request, selection, error)
                                          : explain_damaged_work_unit(request.wu, error);
}

Fingerprint job_fingerprint(const BatchPlan *plan, const Job *job, const Selection *selection)
{
    SCOPED_ARENA(scratch);
    TaskRequest request = request_of(&scratch, plan, job);
    const char *context = plan->options_fingerprint;
    if (task_uses_gpu(&selection->task))
        FOR_EACH (device, plan->options->devices)
            context = text_format(&scratch, "%s %ld", context, *device);
    return fingerprint_of_run(&request, selection, plan->replay, context);
}

static void tell_fingerprint(Worker *worker, const Selection *selection)
{
    tell(worker,
         (WorkerNews){.kind = WORKER_FINGERPRINT,
                      .fingerprint = job_fingerprint(worker->plan, worker->job, selection)});
}

static bool wait_for_turn(Arena *arena, Worker *worker, Task *task, Error *error)
{
    const Usage *usage = &task->version.usage;
    const Devices *offered = &worker->plan->options->devices;
    bool needs_gpu = task_uses_gpu(task) && !worker->plan->replay->probes.cpu_as_gpu;
    if (needs_gpu && offered->count && usage->gpu_count > (double)offered->count)
        return FAIL(error, CAUSE_CANNOT_START, "task %s needs %g GPUs, and --devices names %zu",
                    task->name, usage->gpu_count, offered->count);
    tell(worker, (WorkerNews){.kind = WORKER_NEEDS,
                              .needs = {usage->avg_ncpus, needs_gpu ? usage->gpu_count : 0,
                                        task->workunit.memory_bound}});
    Grant grant;
    if (recv(worker->socket, &grant, sizeof grant, MSG_WAITALL) != sizeof grant)
        return FAIL(error, CAUSE_INTERRUPTED, "interrupted");
    if (!grant.count)
        return true;
    task->devices = (Devices){0};
    for (size_t i = 0; i < grant.count; i++)
        *LIST_ADD(arena, &task->devices) = grant.devices[i];
    if (!worker->plan->task->has_opencl_index)
        task->opencl_index = grant.devices[0];
    return true;
}

/* With nothing expected, a benchmark holds every run to the first variant's first results. */
static const char *reference_folder(Arena *arena, const Worker *worker, const Task *task)
{
    const BatchPlan *plan = worker->plan;
    bool applies = is_benchmark(plan->options) && !*task->expected && !plan->task->expect;
    return applies ? text_format(arena, "%s/reference-%zu", plan->scratch, worker->job->unit_index)
                   : NULL;
}

static void keep_as_reference(Arena *arena, const Worker *worker, const char *reference,
                              Report *report)
{
    Error error;
    Results results = results_in(arena, report->task, run_directory_at(arena, worker->run).results);
    if (results.count && !worker->job->variant_index && !path_exists(reference) &&
        !results_write(reference, results, NULL, &error))
        run_directory_amend(arena, report, &error);
}

/* The mark stays until the journal lists the run. */
static void prune(const char *run)
{
    SCOPED_ARENA(scratch);
    Words names = directory_names(&scratch, run);
    FOR_EACH (name, names)
        if (!matches_any(MARK_FILE "|" REPORT_FILE "|" TIMELINE_FILE "|tool", *name))
            remove_tree(path_join(&scratch, run, *name));
}

static ReplayOptions options_of(Arena *arena, Worker *worker)
{
    const BatchPlan *plan = worker->plan;
    ReplayOptions options = *plan->replay;
    options.out = worker->run;
    options.shared_inputs = path_join(arena, plan->scratch, "inputs");
    options.task_words = (Words){0};
    words_add(arena, &options.task_words, "--wu");
    words_add(arena, &options.task_words, worker->plan->units.items[worker->job->unit_index].path);
    words_extend(arena, &options.task_words, plan->replay->task_words);
    if (!plan->options->no_overlap && !is_benchmark(plan->options))
        options.callbacks =
            (StatusCallbacks){.status = on_status, .context = worker, .awaits_finish = true};
    return options;
}

static bool attempt(Arena *arena, Worker *worker, Selection *selection, Error *error)
{
    Task *task = &selection->task;
    if (!job_select_task(arena, worker->plan, worker->job, selection, error))
        return false;
    /* It is taken before the run, so that a file which changes meanwhile does not pass for tested.
     */
    tell_fingerprint(worker, selection);
    Selection unassigned = *selection;
    if (!wait_for_turn(arena, worker, task, error))
        return false;
    const char *reference = reference_folder(arena, worker, task);
    if (reference && is_directory(reference))
        task->expected = reference;
    if (is_benchmark(worker->plan->options) &&
        live_client_shares_gpu(task, worker->plan->task->data_dir))
        words_add(arena, &task->warnings, LIVE_CLIENT_WARNING);
    ReplayOptions options = options_of(arena, worker);
    Report report = replay(arena, task, &options);
    if (!report.run_directory)
        return FAIL(error, report.verdict->cause, "%s", report.verdict->summary);
    if (report.verdict->cause == CAUSE_OK && worker->plan->options->bless) {
        bless(arena, &worker->plan->units.items[worker->job->unit_index], selection, &report);
        tell_fingerprint(worker, &unassigned); /* The work unit has changed. */
    } else if (report.verdict->cause == CAUSE_OK && reference) {
        keep_as_reference(arena, worker, reference, &report);
    }
    if (cause_verdict(report.verdict->cause) == VERDICT_PASS && !worker->plan->options->keep)
        prune(worker->run);
    return true;
}

static void work(const void *context)
{
    SCOPED_ARENA(arena);
    SCOPED_SELECTION(selection);
    Worker worker = *(const Worker *)context;
    Error problem, ignored; /* the scheduler notices a report that is missing */
    /* The app must not inherit our line to the scheduler. */
    worker.socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    AUTO_CLOSE int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nowhere, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    if (!attempt(&arena, &worker, &selection, &problem))
        write_error_report(worker.run, &problem, &ignored);
}

Child worker_start(const BatchPlan *plan, const Job *job, const char *run)
{
    return child_start(work, &(Worker){.plan = plan, .job = job, .run = run});
}
