#include "batch/scheduler.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "batch/resources.h"
#include "replay/run_directory.h"

#include <math.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* How far it looks past tasks that must wait, for one that fits. */
enum { MOST_WAITING = 8 };

typedef struct {
    Arena *arena;
    const BatchPlan *plan;
    Batch *batch;
    BatchStatusCallbacks callbacks;
    Host host;
    Seats seats;
    LIST(Job *) retries;
    size_t next, failed;
    int signals;
    bool stopping, broken;
    Error *error; /* set once `broken` is */
} Scheduler;

static void stop(Scheduler *scheduler)
{
    scheduler->stopping = true;
    FOR_EACH (seat, scheduler->seats) {
        child_signal(&seat->child, SIGINT);
        shutdown(seat->child.socket, SHUT_WR);
    }
}

static void break_off(Scheduler *scheduler, const Error *error)
{
    if (scheduler->broken)
        return;
    *scheduler->error = *error;
    scheduler->broken = true;
    stop(scheduler);
}

static Job *next_job(Scheduler *scheduler)
{
    Jobs *jobs = &scheduler->batch->jobs;
    if (scheduler->retries.count)
        return scheduler->retries.items[scheduler->retries.count - 1];
    while (scheduler->next < jobs->count && jobs->items[scheduler->next].done)
        scheduler->next++;
    return scheduler->next < jobs->count ? &jobs->items[scheduler->next] : NULL;
}

/* In a benchmark, not even the next work unit is unpacked while one runs. */
static bool wants_another(const Scheduler *scheduler)
{
    Seats seats = scheduler->seats;
    if (is_benchmark(scheduler->plan->options))
        return !seats.count;
    size_t waiting = seats_in_state(seats, SEAT_WAITING);
    bool all_asleep = seats_in_state(seats, SEAT_SLEEPING) >= scheduler->host.most_sleepers;
    return (long)seats_in_state(seats, SEAT_LOADING) < idle_processors(&scheduler->host, seats) &&
           waiting < (all_asleep ? 1 : MOST_WAITING);
}

static void start_workers(Scheduler *scheduler)
{
    for (Job *job; wants_another(scheduler) && (job = next_job(scheduler));) {
        SCOPED_ARENA(scratch);
        const char *run = text_copy(
            scheduler->arena, plan_run_directory(&scratch, scheduler->plan, scheduler->batch, job));
        job->fingerprint = "";
        Child child = worker_start(scheduler->plan, job, run);
        if (!child.pid) { /* once others have ended, there may be room for it */
            Error error;
            error_set_errno(&error, CAUSE_SYSTEM_ERROR, "cannot start a process");
            if (!scheduler->seats.count)
                break_off(scheduler, &error);
            return;
        }
        if (scheduler->retries.count)
            scheduler->retries.count--;
        else
            scheduler->next++;
        *LIST_ADD(scheduler->arena, &scheduler->seats) =
            (Seat){.child = child, .job = job, .run = run};
    }
}

static void grant_turns(Scheduler *scheduler)
{
    FOR_EACH (seat, scheduler->seats) {
        if (seat->state != SEAT_WAITING || !try_to_seat(&scheduler->host, scheduler->seats, seat))
            continue;
        seat->state = SEAT_RUNNING;
        seat->holds_gpu = seat->needs.gpus > 0;
        send(seat->child.socket, &seat->grant, sizeof seat->grant, MSG_NOSIGNAL);
    }
}

/* An app that could not write would otherwise be blamed for it, and so would every later one. */
static bool disk_has_room(const char *directory, Error *error)
{
    struct statvfs disk;
    return statvfs(directory, &disk) != 0 || !disk.f_blocks ||
           (disk.f_bavail * disk.f_frsize >= 256 << 10 && (disk.f_favail > 16 || !disk.f_files)) ||
           FAIL(error, CAUSE_SYSTEM_ERROR, "the disk that holds %s is full", directory);
}

static bool read_outcome(Scheduler *scheduler, const Seat *seat, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, seat->run, REPORT_FILE);
    Error lost;
    error_set(&lost, CAUSE_SYSTEM_ERROR, "the process that replayed %s ended without a report",
              seat->job->work_unit);
    if (!is_file(path) && (!disk_has_room(scheduler->batch->directory, error) ||
                           !write_error_report(seat->run, &lost, error)))
        return false;
    AUTO_JSON json_t *report = json_read(path, error);
    job_set_result(scheduler->arena, seat->job, report);
    const json_t *warnings = json_at(report, "warnings");
    Words *noted = &scheduler->batch->warnings;
    if (*seat->job->variant &&
        words_contain(words_of_json(&scratch, warnings), LIVE_CLIENT_WARNING) &&
        !words_contain(*noted, LIVE_CLIENT_WARNING))
        words_add(scheduler->arena, noted, LIVE_CLIENT_WARNING);
    return cause_verdict(seat->job->cause) == VERDICT_PASS ||
           disk_has_room(scheduler->batch->directory, error);
}

static void remove_unfinished_run(const char *run)
{
    if (run_directory_is_ours(run))
        remove_run(run);
}

/* What is left of a pruned run is no longer a run directory. */
static void unmark(const char *run)
{
    SCOPED_ARENA(scratch);
    remove_file(path_join(&scratch, run, MARK_FILE));
}

static void conclude(Scheduler *scheduler, const Seat *seat)
{
    Job *job = seat->job;
    Error error;
    if (!read_outcome(scheduler, seat, &error)) {
        remove_unfinished_run(seat->run);
        break_off(scheduler, &error);
        return;
    }
    if (job->cause == CAUSE_INTERRUPTED && scheduler->stopping) {
        remove_unfinished_run(seat->run);
        return;
    }
    VerdictKind kind = cause_verdict(job->cause);
    job->run_directory = seat->run;
    job->done = ++job->attempts > scheduler->plan->options->retries || kind == VERDICT_PASS ||
                kind == VERDICT_ERROR;
    if (!job->done)
        *LIST_ADD(scheduler->arena, &scheduler->retries) = job;
    else if (!record_add(scheduler->batch, job, &error))
        break_off(scheduler, &error);
    else if (job_passed(job) && !scheduler->plan->options->keep)
        unmark(job->run_directory);

    scheduler->failed += job->done && !job_passed(job);
    scheduler->callbacks.attempted(scheduler->callbacks.context, job);
}

/* False when the worker is gone. */
static bool hear_from(Scheduler *scheduler, Seat *seat)
{
    WorkerNews news;
    if (recv(seat->child.socket, &news, sizeof news, MSG_WAITALL) != sizeof news) {
        SCOPED_ARENA(scratch);
        child_finish(&scratch, &seat->child, 5);
        return false;
    }
    if (news.kind == WORKER_FINGERPRINT) {
        seat->job->fingerprint = text_copy(scheduler->arena, news.fingerprint.text);
        return true;
    }
    if (news.kind == WORKER_NEEDS)
        seat->needs = news.needs;
    else
        scheduler->host.largest_app = fmax(scheduler->host.largest_app, news.needs.memory_bytes);
    seat->state = news.kind == WORKER_NEEDS    ? SEAT_WAITING
                  : news.kind == WORKER_SLEEPS ? SEAT_SLEEPING
                                               : SEAT_RUNNING;
    seat->holds_gpu = news.kind != WORKER_NEEDS && seat->needs.gpus > 0 && !news.gpu_has_room;
    return true;
}

static void wait_for_news(Scheduler *scheduler)
{
    SCOPED_ARENA(scratch);
    Seats *seats = &scheduler->seats;
    struct pollfd *watched = arena_alloc(&scratch, (seats->count + 1) * sizeof *watched);
    for (size_t i = 0; i <= seats->count; i++)
        watched[i] = (struct pollfd){
            i < seats->count ? seats->items[i].child.socket : scheduler->signals, POLLIN, 0};
    poll(watched, seats->count + 1, 1000);
    struct signalfd_siginfo taken;
    if (read(scheduler->signals, &taken, sizeof taken) == sizeof taken)
        stop(scheduler);
    Seats gone = {0};
    size_t kept = 0;
    for (size_t i = 0; i < seats->count; i++) {
        if (!watched[i].revents || hear_from(scheduler, &seats->items[i]))
            seats->items[kept++] = seats->items[i];
        else
            *LIST_ADD(&scratch, &gone) = seats->items[i];
    }
    seats->count = kept;
    FOR_EACH (seat, gone)
        conclude(scheduler, seat);
}

bool run_jobs(Arena *arena, const BatchPlan *plan, Batch *batch, BatchStatusCallbacks callbacks,
              Error *error)
{
    sigset_t signals;
    interrupt_signals(&signals);
    AUTO_CLOSE int descriptor = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (descriptor < 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot watch signals");

    Scheduler scheduler = {arena,
                           plan,
                           batch,
                           callbacks,
                           host_for(arena, plan),
                           .failed = batch_totals(batch).failed,
                           .signals = descriptor,
                           .error = error};
    for (;;) {
        if (!scheduler.stopping) {
            grant_turns(&scheduler);
            start_workers(&scheduler);
        }
        if (!scheduler.seats.count)
            return !scheduler.broken;
        callbacks.status(callbacks.context, scheduler.failed,
                         seats_in_state(scheduler.seats, SEAT_RUNNING));
        wait_for_news(&scheduler);
    }
}
