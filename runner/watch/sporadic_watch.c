#include "watch/sporadic_watch.h"

#include "base/clock.h"
#include "watch/payload_watch.h"

#include <math.h>

/* A wrapper's own polling is no work of the task's. */
static void measure_processes(const Progress *progress, SporadicLook *look)
{
    SCOPED_ARENA(scratch);
    const Tracker *tracker = progress->tracker;
    ProcessStatus status;
    FOR_EACH (pid, working_family(&scratch, progress)) {
        if ((*pid == tracker->app.pid && tracker->slot->task->job) ||
            !process_status(*pid, 0, &status))
            continue;
        look->cpu_seconds += status.user_seconds + status.system_seconds + status.reaped_seconds;
        look->is_runnable |= status.state == 'R';
    }
}

bool sporadic_look(Progress *progress)
{
    const SporadicExchange *exchange = &progress->status->connection.sporadic;
    Observation *observation = progress->observation;
    SporadicLog *log = &observation->sporadic;
    if (!exchange->is_sporadic)
        return false;
    /* The verdict is about the state in which we cut the run short. */
    if (progress->start->ending != ENDED_BY_ITSELF) {
        bool has_answered = exchange->rounds > log->last.exchange.rounds;
        log->last.exchange.rounds = exchange->rounds;
        return has_answered && exchange->wish != APP_WANTS_TO_COMPUTE;
    }
    double now = observation->time.active;
    SporadicLook look = {.now = now,
                         .exchange = *exchange,
                         .used_gpu = progress->kernels_ended_at > log->last.now ||
                                     progress->gpu->monitor.seen.worked_at >
                                         monotonic_seconds() - (now - log->last.now),
                         .advances = progress->advances,
                         .log_bytes = progress->log_bytes};
    if (exchange->wish == APP_WANTS_TO_COMPUTE || log->is_in_turn)
        measure_processes(progress, &look);
    return sporadic_log_take(progress->tracker->arena, log, look) &&
           progress->phase == PHASE_RUNNING;
}

const char *endless_run_notice(Progress *progress, const Limits *limits)
{
    if (!progress->observation->sporadic.is_sporadic || progress->has_told_of_endless_run ||
        has_stop_point(limits) || isfinite(limits->total))
        return NULL;
    progress->has_told_of_endless_run = true;
    return "this app is sporadic: it computes only now and then, and its task may never end. "
           "To get a verdict, run it with a stop point, such as --stop-after 60";
}
