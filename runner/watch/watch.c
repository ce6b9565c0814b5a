#include "watch/watch.h"

#include "base/clock.h"
#include "process/terminal.h"
#include "watch/disturber.h"
#include "watch/ending.h"
#include "watch/orphans.h"
#include "watch/sporadic_watch.h"

#include <math.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_STALL_WARNINGS = 5 };

static const char *stall_description(Phase phase)
{
    static const char *const descriptions[] = {
        [PHASE_LAUNCH] = "the tool has not started the app",
        [PHASE_STARTUP] = "the app has not initialised BOINC",
        [PHASE_RUNNING] = "the app has made no progress",
        [PHASE_EXIT] = "the app has finished but has not exited",
        [PHASE_TOOL] = "the app is gone but the tool has not exited",
    };
    return descriptions[phase];
}

/* The stacks are taken without stopping any thread, since the app may well be healthy. */
static void warn_of_stall(Watch *watch)
{
    SCOPED_ARENA(scratch);
    const Progress *progress = &watch->progress;
    const StatusCallbacks *callbacks = &watch->request->callbacks;
    Diagnosis diagnosis = watch_diagnose(&scratch, watch, false);
    double limit = hang_limit(&watch->limits, progress->phase);
    Reason reason = watch_last_words(&scratch, watch);
    bool is_last_word = reason.is_complaint && !reason.later_lines;
    const char *quote = is_last_word ? reason_quote(&scratch, reason) : "";
    const char *text = text_format(
        watch->arena, "suspected stall: %s for %s%s%s %s%s", stall_description(progress->phase),
        duration_text(&scratch, progress_quiet_for(progress)), quote,
        matches_any("*[.!?]", quote) ? "" : ".", diagnosis_sentence(&scratch, &diagnosis),
        isfinite(limit) ? text_format(&scratch, ". The limit is %s", duration_text(&scratch, limit))
                        : "");
    words_add(watch->arena, &watch->observation->stalls, text);
    if (callbacks->notice)
        callbacks->notice(callbacks->context, text);
}

static void check_for_stall(Watch *watch)
{
    const Progress *progress = &watch->progress;
    double quiet = progress_quiet_for(progress);
    bool is_engines_turn = watch->observation->payload && progress->phase != PHASE_RUNNING;
    bool due =
        !is_engines_turn &&
        quiet >= stall_warning_limit(progress->phase, watch->observation->work.longest_quiet) &&
        (progress->phase != PHASE_RUNNING ||
         quiet >= watch->observation->protocol->usual_silence) &&
        quiet + 2 < hang_limit(&watch->limits, progress->phase);
    if (due && !watch->stall_was_reported && watch->stall_warnings++ < MOST_STALL_WARNINGS &&
        !watch->request->launch.takes_terminal)
        warn_of_stall(watch);
    watch->stall_was_reported = due;
}

static double time_to_hang(const Watch *watch)
{
    if (only_orphans_left(watch)) /* Orphans have a time limit of their own. */
        return INFINITY;
    return hang_limit(&watch->limits, watch->progress.phase) - progress_quiet_for(&watch->progress);
}

static double time_to_limit(const Watch *watch)
{
    return fmin(fmin(time_to_hang(watch),
                     time_to_stop_point(&watch->stop, &watch->limits, &watch->progress)),
                watch->limits.total - watch->observation->time.active);
}

/* We look once a second, and more often while we search for the app or a limit is short. */
static double time_to_next_look(const Watch *watch)
{
    const Tracker *tracker = &watch->events.tracker;
    const Progress *progress = &watch->progress;
    double pause =
        fmin(fmin(1, watch->limits.stall / 4),
             gpu_watch_poll_interval(watch->request->gpu, watch->observation->time.active));
    double since = watch->observation->time.active - progress->last_progress_at;
    bool searching = tracker->running ? !tracker->described : tracker->lease.descriptor < 0;
    if (tracker->tool && searching)
        pause = fmin(pause, watch->request->launch.takes_terminal ? 0.05 : 0.003 + since / 50);
    if (progress->phase == PHASE_STARTUP || watch->events.launched_is_gone)
        pause = fmin(pause, 0.1 + since / 4);
    if (watch->request->slot->task->job || watch->request->payload)
        pause = fmin(pause, CHILD_LOOK_SECONDS);
    if (watch->stop.is_reached && watch->start->ending != ENDED_AT_STOP_POINT)
        pause = fmin(pause, 0.1);
    if (watch->request->callbacks.awaits_finish && progress->phase < PHASE_EXIT)
        pause = fmin(pause, 0.01 + watch->observation->time.active / 20);
    if (watch->request->callbacks.look_seconds > 0)
        pause = fmin(pause, watch->request->callbacks.look_seconds);
    if (watch->request->disturber)
        pause = fmin(pause, disturber_look_seconds(watch->request->disturber));
    return fmin(pause, time_to_limit(watch));
}

/* Gives false when the start is over. */
static bool look_and_act(Watch *watch)
{
    const Events *events = &watch->events;
    const StatusCallbacks *callbacks = &watch->request->callbacks;
    if (events->all_gone || events->guardian_lost || events->launch_errno)
        return false;
    progress_update(&watch->progress, time_to_limit(watch) <= 0);
    if (watch->request->slot->task->job)
        child_exits_note(watch->arena, events->tracker.app.pid, &watch->start->child_exits);
    /* Closing an inotify descriptor takes milliseconds, which cost nothing during the API's last
     * sleep. If the app has children, it may be only one of them that has finished, so the watch
     * goes on. */
    if (watch->progress.phase == PHASE_EXIT && !watch->observation->use.history.saw_children) {
        link_watch_end(watch->arena, &watch->links, &watch->observation->opened);
        checkpoint_watch_stop(watch->status.checkpoints);
    }
    if (callbacks->status && !watch->request->launch.takes_terminal)
        callbacks->status(callbacks->context, watch->progress.phase, watch->observation);

    if (events->interrupts)
        return end_run(watch, ENDED_BY_INTERRUPT);
    if (watch->request->disturber && disturber_look(watch)) {
        kill_the_rest(watch);
        return false;
    }
    if (only_orphans_left(watch) && (orphan_wait_is_over(watch) || time_to_limit(watch) <= 0))
        return end_run(watch, ENDED_BY_ITSELF);
    if (time_to_hang(watch) <= 0 || (!watch->request->launch.takes_terminal &&
                                     is_stuck_after_crash(&watch->crash, &watch->progress)))
        return end_run(watch, ENDED_AT_HANG);
    if (watch->observation->time.active >= watch->limits.total)
        return end_run(watch, ENDED_AT_TIMEOUT);
    if (stop_point_is_due(watch->arena, &watch->stop, &watch->limits, &watch->progress))
        return end_run(watch, ENDED_AT_STOP_POINT);
    const char *wait =
        long_wait_notice(watch->arena, &watch->stop, &watch->limits, &watch->progress);
    wait = wait ? wait : endless_run_notice(&watch->progress, &watch->limits);
    if (wait && callbacks->notice)
        callbacks->notice(callbacks->context, wait);
    check_for_stall(watch);
    return true;
}

static bool prepare_start(Watch *watch, Error *error)
{
    const WatchRequest *request = watch->request;
    Observation *observation = watch->observation;
    Events *events = &watch->events;
    Connection *connection = &watch->status.connection;
    pid_t client = request->disturber ? disturber_begin_start(request->disturber) : 0;
    watch->unrelated = process_descendants(watch->arena, getpid());
    const Runtime *runtime = request->runtime->runtime;
    Launch launch = request->launch;
    launch.names_client = request->slot->task->layout->names_client;
    launch.client = runtime->client_id ? runtime->client_id(request->runtime) : client;
    connection->interrupt = runtime->interrupt;
    connection->runtime = request->runtime;
    if (!guardian_start(&events->guardian, &launch, events->tracker.run.program, connection,
                        error) ||
        !observation->protocol->fill_slot(connection, client ? client : events->guardian.pid,
                                          &observation->work.last_checkpoint, error) ||
        !events_open(events, error))
        return false;
    const char *refusal = request->sampler && !request->payload
                              ? cpu_sampler_attach(request->sampler, events->guardian.pid)
                              : NULL;
    if (refusal)
        words_format(watch->arena, &observation->warnings, "no CPU profile was taken: %s", refusal);
    tracker_begin(&events->tracker, events->guardian.pid);
    progress_begin(&watch->progress);
    watch->links = link_watch_begin(watch->arena, request->slot);
    watch->status.checkpoints = checkpoint_watch_new(watch->arena, connection, request->tool,
                                                     !request->spares_inotify, observation);
    observation->checkpoints.was_awaited = watch->limits.stop_at_checkpoint;
    /* This round leaves a heartbeat for the app to find as soon as it starts. */
    status_poll(&watch->status, 0, observation);
    return true;
}

static bool supervise(Watch *watch, Error *error)
{
    Events *events = &watch->events;
    CLEANUP(terminal_take_back) TerminalLoan loan = {0};
    if (watch->request->launch.takes_terminal)
        terminal_lend(&loan);
    guardian_launch(&events->guardian);
    do
        events_wait(events, time_to_next_look(watch));
    while (look_and_act(watch));
    finish_run(watch);

    if (events->launch_errno)
        return FAIL(error, CAUSE_CANNOT_START, "cannot start %s: %s",
                    watch->request->launch.argv.items[0], strerror(events->launch_errno));
    return !events->guardian_lost ||
           FAIL(error, CAUSE_SYSTEM_ERROR,
                "the run's guardian process was killed, so the run was ended");
}

static Limits limits_of(const WatchRequest *request)
{
    Limits limits = request->limits;
    if (request->launch.takes_terminal)
        limits.startup = limits.stall = limits.total = INFINITY;
    return limits;
}

static void clean_up(Watch *watch)
{
    guardian_close(&watch->events.guardian);
    link_watch_end(watch->arena, &watch->links, &watch->observation->opened);
    checkpoint_watch_close(watch->status.checkpoints);
    events_close(&watch->events);
    file_progress_release(&watch->progress.files);
    if (watch->request->sampler)
        cpu_sampler_detach(watch->request->sampler);
}

static bool watch_in_runtime(Watch *watch, Error *error)
{
    const WatchRequest *request = watch->request;
    const Runtime *runtime = request->runtime->runtime;
    bool shares_memory = watch->observation->protocol->shares_memory;
    bool watched = (!runtime->begin || runtime->begin(watch->arena, request->runtime,
                                                      &request->launch, shares_memory, error)) &&
                   prepare_start(watch, error) && supervise(watch, error);
    clean_up(watch);
    Exit exit = app_or_tool_exit(watch->start);
    if (runtime->end)
        watch->start->runtime_end =
            runtime->end(watch->arena, request->runtime, &request->launch, watched ? &exit : NULL);
    return watched;
}

static Tracker tracker_for(Arena *arena, const WatchRequest *request,
                           const Observation *observation)
{
    const Runtime *runtime = request->runtime->runtime;
    const char *finish_file = observation->protocol->finish_file;
    Tracker tracker = {.arena = arena,
                       .protocol = observation->protocol,
                       .slot = request->slot,
                       .runtime = runtime,
                       .finish_path =
                           finish_file ? slot_path(arena, request->slot, finish_file) : NULL,
                       .start = last_start(observation),
                       .run = {.program = {request->slot->program, runtime->runs_program}},
                       .tool = request->tool,
                       .priority = request->app_priority,
                       .environment = words_copy(arena, request->launch.environment)};
    words_extend(arena, &tracker.environment, request->runtime->variables);
    return tracker;
}

bool watch_run(Arena *arena, const WatchRequest *request, Observation *observation, Error *error)
{
    const Protocol *protocol = observation->protocol;
    Watch watch = {.arena = arena,
                   .request = request,
                   .observation = observation,
                   .start = last_start(observation),
                   .limits = limits_of(request),
                   .status = {.connection = connection_new(protocol, request->slot)},
                   .links = NO_LINK_WATCH,
                   .launched_gone_at = INFINITY};
    watch.events = (Events){.guardian = {.socket = -1},
                            .observation = observation,
                            .sampler = request->sampler,
                            .signals = -1,
                            .tracker = tracker_for(arena, request, observation)};
    observation->stdout_path = protocol->stdout_file ? request->launch.stdout_path : NULL;
    watch.progress = (Progress){.tracker = &watch.events.tracker,
                                .status = &watch.status,
                                .gpu = request->gpu,
                                .observation = observation,
                                .start = watch.start,
                                .files = {.finish_line = protocol->finish_line}};
    /* If someone kills the guardian, the processes below it must come to us and not to init. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    bool watched =
        connection_open(&watch.status.connection, error) && watch_in_runtime(&watch, error);
    connection_close(&watch.status.connection);
    return watched;
}
