/* Makes the disturbances that end a start: a quit, a kill, and a client that dies. */
#include "watch/disturbing.h"

#include "base/clock.h"
#include "watch/resumption.h"

#include <math.h>

/* The first checkpoint comes a second after the app has attached, and its own setting up before. */
static const double setup_seconds = 0.5;
/* An operation that was let through has surely been carried out after this long. */
static const double operation_seconds = 0.3;
/* A start's first report shows where it went on from, so a kill waits this long for it. */
static const double report_seconds = 1.5;
/* A stop waits at most this long beyond its moment for the reports that it is judged by. */
static const double judging_seconds = 3.5;
/* The API looks for the client's process every 10 s, if it can. */
static const double process_check_seconds = 10;
/* A task that is held is let go this long before it misses the client. The API could not exit if it
 * did so while suspended. */
static const double release_seconds = 2;

/* The next stop must not hide where the app went on from after the last. It also waits a little
 * until the app has come far enough for that to show. */
static bool is_too_early(const Watch *watch, const Disturbance *disturbance)
{
    const Disturber *disturber = watch->request->disturber;
    StatusReports reports = disturber->log.reports;
    if (latest_report(watch) && restart_count(watch->observation) && is_behind_checkpoint(reports))
        return true;
    return disturbance->moment.fraction > 0 && !restart_could_be_judged(reports) &&
           watch->observation->time.active < disturber->underway.due_at + judging_seconds;
}

static bool is_past_checkpoint(const Watch *watch, const Disturbance *disturbance, double seconds)
{
    Underway *underway = &watch->request->disturber->underway;
    const StatusReport *report = latest_report(watch);
    if (!isnan(seconds) && is_too_early(watch, disturbance))
        return false;
    if (underway->checkpoint_at == 0 && report && report->checkpointed &&
        report->at > underway->due_at)
        underway->checkpoint_at = report->at;
    return isnan(seconds) || (underway->checkpoint_at > 0 &&
                              watch->observation->time.active >= underway->checkpoint_at + seconds);
}

/* The client kills what the app leaves running, and an app that does not leave. */
static StepResult await_exit(Watch *watch, Disturbed *made, double seconds)
{
    if (watch->progress.phase == PHASE_EXIT ||
        protocol_has_finished(watch->observation->protocol, watch->request->slot))
        return STEP_GOES_ON;
    /* This limit takes the place of the one on progress. */
    watch->progress.last_progress_at = watch->observation->time.active;
    made->was_ignored =
        watch->events.tracker.running && watch->observation->time.active > made->at + seconds;
    return made->was_ignored || watch->events.launched_is_gone ? STEP_KILL : STEP_GOES_ON;
}

StepResult step_quit(Watch *watch, const Disturbance *disturbance)
{
    Disturbed *made = watch->request->disturber->underway.made;
    if (made)
        return await_exit(watch, made, QUIT_SECONDS);
    if (seconds_until_quit_is_allowed(&watch->progress) <= 0 &&
        is_past_checkpoint(watch, disturbance,
                           disturbance->kind == DISTURB_MOVE ? 0 : disturbance->value) &&
        connection_ask_to_quit(&watch->status.connection))
        begin_disturbance(watch);
    return STEP_GOES_ON;
}

static StepResult kill_at_point(Watch *watch, const Disturbance *disturbance)
{
    const FilePoint *point = &disturbance->point;
    Disturber *disturber = watch->request->disturber;
    if (!disturber->underway.is_armed) {
        disturber->underway.is_armed =
            watch->observation->time.active >= disturber->attached_at + setup_seconds;
        if (disturber->underway.is_armed)
            file_tracer_stop_at(disturber->tracer, point);
        return STEP_GOES_ON;
    }
    PointReached reached = file_tracer_reached(disturber->tracer);
    double since = monotonic_seconds() - reached.last.at;
    if (!reached.is_reached || (!reached.is_holding && since < operation_seconds) ||
        (!latest_report(watch) && since < report_seconds))
        return STEP_GOES_ON;
    if (is_too_early(watch, disturbance)) {
        file_tracer_stop_at(disturber->tracer, point);
        return STEP_GOES_ON;
    }
    begin_disturbance(watch)->point = reached;
    return STEP_KILL;
}

StepResult step_kill(Watch *watch, const Disturbance *disturbance)
{
    if (disturbance->point.pattern)
        return kill_at_point(watch, disturbance);
    if (!is_past_checkpoint(watch, disturbance, disturbance->value))
        return STEP_GOES_ON;
    begin_disturbance(watch);
    return STEP_KILL;
}

static double heartbeat_wait(const Watch *watch, const Disturbance *disturbance)
{
    if (!isnan(disturbance->value))
        return disturbance->value;
    return watch->request->slot->view.has_other_pids ? HEARTBEAT_SECONDS : 0;
}

/* Gives the time until the first check of the client's process that is late enough for an app which
 * goes by heartbeats too. Just before a check, the client might die too late for it. */
static double seconds_until_missed(const Watch *watch, const Disturbance *disturbance)
{
    double age = watch->observation->time.active - watch->request->disturber->attached_at;
    double wait = fmax(1, heartbeat_wait(watch, disturbance));
    return watch->request->slot->view.has_other_pids
               ? wait
               : ceil((age + wait) / process_check_seconds) * process_check_seconds - age;
}

static double seconds_of_work_left(const Watch *watch)
{
    const Disturber *disturber = watch->request->disturber;
    if (disturber->log.plan->whole_task_reports)
        return disturber->log.plan->whole_task_reports - disturber->worked_seconds;
    return estimated_seconds(watch->observation, watch->request->slot->task) -
           watch->observation->time.active;
}

StepResult step_client_gone(Watch *watch, const Disturbance *disturbance)
{
    Disturber *disturber = watch->request->disturber;
    Underway *underway = &disturber->underway;
    double now = watch->observation->time.active;
    bool can_be_held = watch->observation->protocol->set_suspended;
    if (!underway->made) {
        if (!is_past_checkpoint(watch, disturbance, 0))
            return STEP_GOES_ON;
        double wait = seconds_until_missed(watch, disturbance);
        Disturbed *made = underway->made = begin_disturbance(watch);
        made->was_held =
            can_be_held && wait > release_seconds + 1 && seconds_of_work_left(watch) < wait + 4;
        underway->resume_at = made->was_held ? now + wait - release_seconds : now;
    }
    watch->status.connection.is_client_gone =
        now >= underway->resume_at + fmin(0, release_seconds - heartbeat_wait(watch, disturbance));
    if ((!can_be_held || set_suspended(watch, now < underway->resume_at)) &&
        now >= underway->resume_at)
        end_client(disturber);
    return await_exit(watch, underway->made,
                      underway->resume_at - underway->made->at + HEARTBEAT_SECONDS + QUIT_SECONDS);
}
