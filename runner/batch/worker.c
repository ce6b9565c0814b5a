#include "batch/worker.h"

#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "batch/bless.h"
#include "batch/live_client.h"
#include "bundle/expected.h"
#include "experiment/cleanup.h"
#include "replay/run_directory.h"

#include <math.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    const BatchPlan *plan;
    const Job *job;
    const char *run_directory;
    int socket;
    WorkerStatus status;
} Worker;

bool write_error_report(const char *run_directory, const Error *problem, Error *error)
{
    SCOPED_ARENA(scratch);
    Report report = report_of_error(&scratch, NULL, problem);
    RunDirectory directory;
    return (run_directory_is_ours(run_directory) ||
            run_directory_create(&scratch, run_directory, "", &directory, error)) &&
           run_directory_write_report(&scratch, run_directory, &report, error);
}

static void send_status(const Worker *worker)
{
    write_all(worker->socket, &worker->status, sizeof worker->status);
}

static void on_status(void *context, Phase phase, const Observation *observation)
{
    Worker *worker = context;
    WorkerStatus *status = &worker->status;
    WorkerState state = phase == PHASE_EXIT ? WORKER_SLEEPING : WORKER_RUNNING;
    bool gpu_has_room = state == WORKER_SLEEPING && observation->use.gpu_has_room;
    if (state == status->state && gpu_has_room == status->gpu_has_room)
        return;
    status->state = state;
    status->gpu_has_room = gpu_has_room;
    status->resident_bytes = state == WORKER_SLEEPING ? observation->use.resident_bytes : 0;
    send_status(worker);
}

static void send_fingerprint(Worker *worker, const Trial *trial)
{
    worker->status.fingerprint = job_fingerprint(worker->plan, trial);
    send_status(worker);
}

static bool wait_for_resources(Arena *arena, Worker *worker, Trial *trial, Error *error)
{
    Task *task = &trial->selection.task;
    const Usage *usage = &task->version.usage;
    const Devices *available = &worker->plan->options->devices;
    bool needs_gpu = task_uses_gpu(task) && !trial->options.probes.cpu_as_gpu;
    if (needs_gpu && available->count && usage->gpu_count > (double)available->count)
        return FAIL(error, CAUSE_CANNOT_START, "task %s needs %g GPUs, and --devices names %zu",
                    task->name, usage->gpu_count, available->count);
    worker->status.needs = (ResourceNeeds){usage->avg_ncpus, needs_gpu ? usage->gpu_count : 0,
                                           task->workunit.memory_bound};
    worker->status.state = WORKER_WAITING;
    send_status(worker);
    AssignedDevices assigned;
    if (recv(worker->socket, &assigned, sizeof assigned, MSG_WAITALL) != sizeof assigned)
        return FAIL(error, CAUSE_INTERRUPTED, "interrupted");
    worker->status.state = WORKER_RUNNING;
    if (!assigned.count)
        return true;
    task->devices = (Devices){0};
    for (size_t i = 0; i < assigned.count; i++)
        *LIST_ADD(arena, &task->devices) = assigned.devices[i];
    if (!worker->plan->task->has_opencl_index)
        task->opencl_index = assigned.devices[0];
    if (task->layout->follow_device)
        task->layout->follow_device(arena, task);
    return true;
}

/* If a work unit has no expected results, a benchmark compares every run with the first
 * results of the first variant. Returns the folder for those, or NULL if none is needed. */
static const char *reference_folder(Arena *arena, const Worker *worker, const Task *task)
{
    const BatchPlan *plan = worker->plan;
    bool applies = is_benchmark(plan->options) && !*task->expected && !plan->task->expect;
    return applies ? text_format(arena, "%s/reference-%zu", plan->experiment->temporary,
                                 worker->job->unit_index)
                   : NULL;
}

static void keep_as_reference(Arena *arena, const Worker *worker, const char *reference,
                              Report *report)
{
    Error error;
    Results results =
        results_in(arena, report->task, run_directory_at(arena, worker->run_directory).results);
    if (results.count && !worker->job->variant_index && !path_exists(reference) &&
        !results_write(reference, results, NULL, &error))
        run_directory_amend(arena, report, &error);
}

static bool attempt(Arena *arena, Worker *worker, Error *error)
{
    const BatchPlan *plan = worker->plan;
    SCOPED_TRIAL(trial);
    Task *task = &trial.selection.task;
    if (!job_load_trial(arena, plan, worker->job, &trial, error))
        return false;
    /* The fingerprint comes first, so that a file which changes during the run is tested again. */
    send_fingerprint(worker, &trial);
    Trial as_loaded = trial;
    if (!wait_for_resources(arena, worker, &trial, error))
        return false;
    const char *reference = reference_folder(arena, worker, task);
    if (reference && is_directory(reference))
        task->expected = reference;
    if (is_benchmark(plan->options) && live_client_shares_gpu(task, plan->task->data_dir))
        words_add(arena, &task->warnings, LIVE_CLIENT_WARNING);
    const Limits *limits = &trial.options.limits;
    if (plan->options->bless && has_stop_point(limits))
        words_add(arena, &task->warnings,
                  "the bug report's --stop-after leaves no result to bless; add --own-options");
    if (!plan->options->no_overlap && !is_benchmark(plan->options))
        trial.options.callbacks =
            (StatusCallbacks){.status = on_status, .context = worker, .awaits_finish = true};
    Report report = trial_run(arena, plan->experiment, &trial, worker->run_directory);
    if (!report.run_directory)
        return FAIL(error, report.verdict->cause, "%s", report.verdict->summary);
    if (report.verdict->cause == CAUSE_OK && plan->options->bless) {
        bless(arena, job_work_unit(plan, worker->job), &trial.selection, &report);
        send_fingerprint(worker, &as_loaded); /* Blessing has changed the work unit. */
    } else if (report.verdict->cause == CAUSE_OK && reference) {
        keep_as_reference(arena, worker, reference, &report);
    }
    if (cause_verdict(report.verdict->cause) == VERDICT_PASS && !plan->options->keep)
        remove_all_but_reports(worker->run_directory);
    return true;
}

static void worker_main(const void *context)
{
    SCOPED_ARENA(arena);
    Worker worker = *(const Worker *)context;
    Error problem, ignored; /* The scheduler notices if the report is missing. */
    worker.socket = child_take_socket();
    if (!attempt(&arena, &worker, &problem))
        write_error_report(worker.run_directory, &problem, &ignored);
}

Child worker_start(const BatchPlan *plan, const Job *job, const char *run_directory)
{
    return child_start(worker_main,
                       &(Worker){.plan = plan, .job = job, .run_directory = run_directory});
}
