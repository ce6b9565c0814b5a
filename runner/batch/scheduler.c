#include "batch/scheduler.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "batch/resources.h"
#include "batch/resume.h"
#include "experiment/cleanup.h"

#include <math.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

/* While some tasks wait for room, later ones are loaded in case they fit, up to this many. */
enum { MOST_WAITING = 8 };

typedef struct {
    Arena *arena;
    const BatchPlan *plan;
    Batch *batch;
    Host host;
    LIST(Job *) pending; /* The last of these starts next, so a job that is retried comes first. */
    size_t failed;
    int signals;
    bool stopping, has_error;
    Error *error;
} Scheduler;

static void stop(Scheduler *scheduler)
{
    scheduler->stopping = true;
    FOR_EACH (claim, scheduler->host.claims) {
        child_signal(&claim->worker, SIGINT);
        shutdown(claim->worker.socket, SHUT_WR);
    }
}

static void stop_with_error(Scheduler *scheduler, const Error *error)
{
    if (scheduler->has_error)
        return;
    *scheduler->error = *error;
    scheduler->has_error = true;
    stop(scheduler);
}

/* In a benchmark, not even the next work unit is unpacked while one runs. */
static bool can_load_another(const Scheduler *scheduler)
{
    const Host *host = &scheduler->host;
    if (is_benchmark(scheduler->plan->options))
        return !host->claims.count;
    size_t waiting = claims_in_state(host, WORKER_WAITING);
    bool all_asleep = claims_in_state(host, WORKER_SLEEPING) >= host->most_sleeping;
    return (long)claims_in_state(host, WORKER_LOADING) < idle_processors(host) &&
           waiting < (all_asleep ? 1 : MOST_WAITING);
}

static const char *next_run_directory(Scheduler *scheduler, const Job *job)
{
    SCOPED_ARENA(scratch);
    const char *first =
        job_first_run_directory(&scratch, scheduler->batch, job, scheduler->plan->invocation);
    long retry = job->attempts;
    while (path_exists(attempt_directory(&scratch, first, retry)))
        retry++;
    return text_copy(scheduler->arena, attempt_directory(&scratch, first, retry));
}

static void start_workers(Scheduler *scheduler)
{
    while (scheduler->pending.count && can_load_another(scheduler)) {
        Job *job = scheduler->pending.items[scheduler->pending.count - 1];
        const char *run = next_run_directory(scheduler, job);
        Child child = worker_start(scheduler->plan, job, run);
        if (!child.pid) {
            /* If other workers are running, the fork is tried again when one has ended. */
            Error error;
            error_set_errno(&error, CAUSE_SYSTEM_ERROR, "cannot start a process");
            if (!scheduler->host.claims.count)
                stop_with_error(scheduler, &error);
            return;
        }
        scheduler->pending.count--;
        *LIST_ADD(scheduler->arena, &scheduler->host.claims) =
            (ResourceClaim){.worker = child, .job = job, .run_directory = run};
    }
}

static void grant_claims(Scheduler *scheduler)
{
    FOR_EACH (claim, scheduler->host.claims) {
        if (claim->status.state != WORKER_WAITING || !claim_fits(&scheduler->host, claim))
            continue;
        claim->status.state = WORKER_RUNNING;
        send(claim->worker.socket, &claim->assigned, sizeof claim->assigned, MSG_NOSIGNAL);
    }
}

static bool read_result(Scheduler *scheduler, const ResourceClaim *claim, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, claim->run_directory, REPORT_FILE);
    Error lost;
    error_set(&lost, CAUSE_SYSTEM_ERROR, "the process that replayed %s ended without a report",
              claim->job->work_unit);
    if (!is_file(path) && (!disk_has_room(scheduler->batch->directory, error) ||
                           !write_error_report(claim->run_directory, &lost, error)))
        return false;
    AUTO_JSON json_t *report = json_read(path, error);
    job_set_result(scheduler->arena, claim->job, report);
    const json_t *warnings = json_at(report, "warnings");

    if (*claim->job->variant &&
        words_contain(words_of_json(&scratch, warnings), LIVE_CLIENT_WARNING))
        words_add_once(scheduler->arena, &scheduler->batch->warnings, LIVE_CLIENT_WARNING);
    return cause_verdict(claim->job->cause) == VERDICT_PASS ||
           disk_has_room(scheduler->batch->directory, error);
}

/* A run that has only its reports left is no run directory any more, so it loses its mark. The mark
 * stays until the journal lists the run, so that one of the two always proves that it is ours. */
static bool record_job(const Scheduler *scheduler, const Job *job, Error *error)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *line = batch_journal_line(scheduler->batch->directory, job);
    if (!experiment_record(scheduler->plan->experiment, line, error))
        return false;
    if (job_passed(job) && !scheduler->plan->options->keep)
        remove_file(path_join(&scratch, job->run_directory, MARK_FILE));
    return true;
}

static void note_attempt(const Scheduler *scheduler, const Job *job)
{
    SCOPED_ARENA(scratch);
    const Experiment *experiment = scheduler->plan->experiment;
    experiment_note(experiment, "[%zu/%zu] %s: %s%s", experiment->done,
                    scheduler->batch->jobs.count, job_title(&scratch, job),
                    job_is_flaky(job)        ? "flaky"
                    : job->cause == CAUSE_OK ? "pass"
                                             : cause_word(job->cause),
                    job->done ? "" : ", to be tried again");
}

static void finish_attempt(Scheduler *scheduler, const ResourceClaim *claim)
{
    Job *job = claim->job;
    Error error;
    bool was_read = read_result(scheduler, claim, &error);
    if (!was_read)
        stop_with_error(scheduler, &error);
    if (!was_read || (job->cause == CAUSE_INTERRUPTED && scheduler->stopping)) {
        remove_run_if_ours(claim->run_directory);
        return;
    }
    VerdictKind kind = cause_verdict(job->cause);
    job->run_directory = claim->run_directory;
    job->fingerprint = text_copy(scheduler->arena, claim->status.fingerprint.text);
    job->done = ++job->attempts > scheduler->plan->options->retries || kind == VERDICT_PASS ||
                kind == VERDICT_ERROR;
    if (!job->done)
        *LIST_ADD(scheduler->arena, &scheduler->pending) = job;
    else if (!record_job(scheduler, job, &error))
        stop_with_error(scheduler, &error);

    scheduler->failed += job->done && !job_passed(job);
    note_attempt(scheduler, job);
}

/* Returns false when the worker is gone. */
static bool receive_status(Host *host, ResourceClaim *claim)
{
    WorkerStatus status;
    if (recv(claim->worker.socket, &status, sizeof status, MSG_WAITALL) != sizeof status) {
        SCOPED_ARENA(scratch);
        child_finish(&scratch, &claim->worker, 5);
        return false;
    }
    claim->status = status;
    host->largest_app_bytes = fmax(host->largest_app_bytes, status.resident_bytes);
    return true;
}

static void wait_for_workers(Scheduler *scheduler)
{
    SCOPED_ARENA(scratch);
    ResourceClaims *claims = &scheduler->host.claims;
    struct pollfd *watched = arena_alloc(&scratch, (claims->count + 1) * sizeof *watched);
    for (size_t i = 0; i <= claims->count; i++)
        watched[i] = (struct pollfd){
            i < claims->count ? claims->items[i].worker.socket : scheduler->signals, POLLIN, 0};
    poll(watched, claims->count + 1, 1000);
    struct signalfd_siginfo received;
    if (read(scheduler->signals, &received, sizeof received) == sizeof received)
        stop(scheduler);
    ResourceClaims finished = {0};
    size_t kept = 0;
    for (size_t i = 0; i < claims->count; i++) {
        if (!watched[i].revents || receive_status(&scheduler->host, &claims->items[i]))
            claims->items[kept++] = claims->items[i];
        else
            *LIST_ADD(&scratch, &finished) = claims->items[i];
    }
    claims->count = kept;
    FOR_EACH (claim, finished)
        finish_attempt(scheduler, claim);
}

static bool run_jobs(Arena *arena, const BatchPlan *plan, Batch *batch, Error *error)
{
    sigset_t signals;
    interrupt_signals(&signals);
    AUTO_CLOSE int descriptor = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (descriptor < 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot watch signals");

    Scheduler scheduler = {arena,
                           plan,
                           batch,
                           host_for(arena, plan),
                           .failed = batch_totals(batch).failed,
                           .signals = descriptor,
                           .error = error};
    for (size_t i = batch->jobs.count; i--;)
        if (!batch->jobs.items[i].done)
            *LIST_ADD(arena, &scheduler.pending) = &batch->jobs.items[i];
    for (;;) {
        if (!scheduler.stopping) {
            grant_claims(&scheduler);
            start_workers(&scheduler);
        }
        if (!scheduler.host.claims.count)
            return !scheduler.has_error;
        experiment_show_count(plan->experiment, batch->jobs.count, scheduler.failed,
                              claims_in_state(&scheduler.host, WORKER_RUNNING));
        wait_for_workers(&scheduler);
    }
}

bool run_batch(Arena *arena, BatchPlan *plan, Batch *batch, Error *error)
{
    const char *out = plan->replay->out;
    if (plan->options->only_failed &&
        !(out && directory_is_of_kind(path_real(arena, out), &batch_kind)))
        return FAIL(error, CAUSE_USAGE, "--only-failed needs --out to name an earlier batch");
    if (!plan_jobs(arena, plan, batch, error) || !start_or_resume_batch(arena, plan, batch, error))
        return false;
    if (plan->invocation > 1)
        experiment_note(plan->experiment, "Resuming with %zu of %zu runs left.",
                        batch_totals(batch).not_run, batch->jobs.count);
    bool ran = run_jobs(arena, plan, batch, error);
    experiment_stop(plan->experiment, batch_totals(batch).not_run);
    return ran;
}
