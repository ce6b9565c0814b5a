#include "watch/ending.h"

#include "base/clock.h"
#include "base/path.h"
#include "process/stop.h"
#include "watch/orphans.h"
#include "watch/payload_facts.h"
#include "watch/payload_watch.h"

#include <math.h>
#include <sys/wait.h>

/* A hung app with no tool has nothing to save, so it gets little time. Under a tool it gets more,
 * because the tool's buffers are flushed as the app exits. */
static const StopTimeouts for_hung_app = {.quit = 0.3, .terminate = 0.2};
static const StopTimeouts for_tool_or_interrupt = {
    .quit = 2, .terminate = 2, .tool_idle = 10, .tool_total = 120};
static const StopTimeouts for_hung_tool = {.tool_total = 30};
static const StopTimeouts for_stop_point = {.terminate = 5};

/* Once a container has started, the processes in it are all that matters. */
static void aim_at_payload(const Watch *watch, SnapshotRequest *request)
{
    const PayloadFacts *facts = watch->observation->payload;
    if (!facts || watch->progress.phase != PHASE_RUNNING)
        return;
    request->ancestor = facts->now.first;
    request->has_ancestor = true;
    request->app = facts->process;
}

Reason watch_last_words(Arena *arena, const Watch *watch)
{
    const Slot *slot = watch->request->slot;
    const PayloadFacts *facts = watch->observation->payload;
    return facts ? payload_last_words(arena, facts)
                 : latest_reason(arena, slot, &watch->observation->work);
}

Diagnosis watch_diagnose(Arena *arena, const Watch *watch, bool may_disturb)
{
    const Tracker *tracker = &watch->events.tracker;
    const ToolPlan *tool = watch->request->tool;
    SnapshotRequest request = {.ancestor = tracker->run.ancestor,
                               .app = tracker->running ? tracker->app.pid : 0,
                               .may_disturb = may_disturb};
    aim_at_payload(watch, &request);
    const char *helper = tool && tool->known && may_disturb ? tool->known->stack_helper : NULL;
    if (helper) {
        const char *beside = path_join(arena, path_directory(arena, tool->argv.items[0]), helper);
        request.stack_helper = is_file(beside) ? beside : path_of_command(arena, helper);
    }
    Diagnosis diagnosis = diagnose(arena, &request, watch->start->launches.injected);
    diagnosis_add_gpu(&diagnosis,
                      gpu_watch_state(arena, watch->request->gpu,
                                      diagnosis.thread ? diagnosis.thread->tid : 0, may_disturb));
    return diagnosis;
}

/* If a thread was too slow to stop while we took its stack, we are still its tracer. Its parent
 * cannot reap it until we have. */
static void release_traced_threads(const Watch *watch)
{
    const Diagnosis *diagnosis = watch->start->limit.diagnosis;
    if (!diagnosis)
        return;
    FOR_EACH (process, diagnosis->snapshot.processes)
        FOR_EACH (thread, process->threads)
            waitpid(thread->tid, NULL, WNOHANG | __WALL);
}

static bool pause_for_events(void *context)
{
    Watch *watch = context;
    events_wait(&watch->events, 0.01);
    status_poll(&watch->status, watch->events.tracker.app.pid, watch->observation);
    release_traced_threads(watch);
    return watch->events.interrupts <= watch->interrupts_handled;
}

static StopTarget stop_target_of(Watch *watch)
{
    Events *events = &watch->events;
    return (StopTarget){&events->tracker.run, &events->tracker.app,
                        watch->start->attached ? &watch->status.connection : NULL, pause_for_events,
                        watch};
}

static const StopTimeouts *timeouts_for(const Watch *watch, Ending ending)
{
    if (ending == ENDED_AT_HANG && watch->progress.phase == PHASE_TOOL)
        return &for_hung_tool;
    return watch->request->tool || ending == ENDED_BY_INTERRUPT ? &for_tool_or_interrupt
                                                                : &for_hung_app;
}

static void record_limit(Watch *watch)
{
    AppStart *start = watch->start;
    start->limit.phase = watch->progress.phase;
    start->limit.quiet_for = progress_quiet_for(&watch->progress);
    start->limit.log_reported_crash = log_reports_crash(watch->request->slot);
    start->limit.last_words = watch_last_words(watch->arena, watch);
    start->limit.app_left_processes =
        app_family(watch->arena, &watch->events.tracker.run, &watch->events.tracker.app).count;
    Diagnosis diagnosis = watch_diagnose(watch->arena, watch, true);
    start->limit.diagnosis = ARENA_COPY(watch->arena, diagnosis);
}

static void wait_until_all_gone(Watch *watch, double seconds)
{
    double end = running_seconds() + seconds;
    while (!watch->events.all_gone && !watch->events.guardian_lost && running_seconds() < end)
        pause_for_events(watch);
}

void kill_the_rest(Watch *watch)
{
    guardian_kill_all(&watch->events.guardian);
    wait_until_all_gone(watch, KILL_SECONDS);
}

static void stop_everything(Watch *watch, const StopTimeouts *timeouts)
{
    AppStart *start = watch->start;
    StopTarget target = stop_target_of(watch);
    payload_stop(&watch->progress, pause_for_events, watch);
    start->app_signalled |= stop_app(&target, timeouts) != APP_EXITED;
    ToolEnd end = watch->request->tool ? stop_tool(&target, timeouts) : TOOL_EXITED;
    start->tool_signalled = end != TOOL_EXITED;
    start->tool_killed |= end == TOOL_KILLED;
    kill_the_rest(watch);
}

static void record_stop_point(Watch *watch)
{
    const Progress *progress = &watch->progress;
    StopFacts *stop = &watch->start->stop;
    stop->was_abandoned = watch->limits.abandon_at_stop_point;
    stop->was_advancing = advanced_at_stop_point(&watch->stop, &watch->limits, progress);
    stop->sign_of_work =
        progress->advances > watch->stop.advances_before ? NULL : watch->stop.signs.found;
    stop->only_wrote = watch->stop.signs.only_wrote;
    stop->was_busy = watch->stop.signs.is_busy;
    stop->quiet_for =
        watch->observation->time.active - fmax(progress->advanced_at, progress->app_started_at);
    if ((stop->was_advancing && !stop->only_wrote) || stop->was_abandoned)
        return;
    Diagnosis diagnosis = watch_diagnose(watch->arena, watch, false);
    stop->stuck_at = diagnosis_sentence(watch->arena, &diagnosis);
}

static bool ask_to_quit(Watch *watch)
{
    const ToolPlan *tool = watch->request->tool;
    watch->stop.asked_at = watch->observation->time.active;
    watch->stop.asked_launch = watch->start->launches.count;
    return watch->start->attached && !(tool && tool->blocks_quit) &&
           connection_ask_to_quit(&watch->status.connection);
}

/* The first call asks the app to quit. A second call comes if the app is still there a minute
 * later, or if the tool has launched it again. */
static void stop_at_stop_point(Watch *watch, bool is_first)
{
    AppStart *start = watch->start;
    if (is_first && (start->stop.asked_to_quit = ask_to_quit(watch)))
        return;
    start->stop.ignored_quit |= !is_first && start->launches.count == watch->stop.asked_launch;
    StopTarget target = stop_target_of(watch);
    target.connection = NULL;
    AppEnd end = stop_app(&target, &for_stop_point);
    start->app_signalled |= end != APP_EXITED;
    start->stop.needed_sigkill |= end == APP_KILLED;
}

static bool is_stuck_in_quitting(const Watch *watch)
{
    return watch->start->stop.asked_to_quit &&
           watch->start->launches.count == watch->stop.asked_launch &&
           progress_quiet_for(&watch->progress) > QUIT_SECONDS / 2.0;
}

bool end_run(Watch *watch, Ending ending)
{
    AppStart *start = watch->start;
    if (ending == ENDED_BY_ITSELF) {
        payload_stop(&watch->progress, pause_for_events, watch);
        record_orphans(watch);
        kill_the_rest(watch);
        return false;
    }
    if (ending == ENDED_AT_STOP_POINT && is_stuck_in_quitting(watch))
        ending = ENDED_AT_HANG;
    bool is_first = start->ending != ending;
    start->ending = ending;
    start->limit.reached_at = watch->observation->time.active;
    if (ending == ENDED_AT_STOP_POINT && is_first)
        record_stop_point(watch);
    if (ending == ENDED_AT_STOP_POINT && !watch->limits.abandon_at_stop_point) {
        stop_at_stop_point(watch, is_first);
        return true;
    }
    if (ending == ENDED_AT_HANG || ending == ENDED_AT_TIMEOUT)
        record_limit(watch);
    /* A further Ctrl-C skips the waiting below. */
    watch->interrupts_handled = ending == ENDED_BY_INTERRUPT;
    stop_everything(watch, timeouts_for(watch, ending));
    return false;
}

void finish_run(Watch *watch)
{
    Events *events = &watch->events;
    Observation *observation = watch->observation;
    AppStart *start = watch->start;
    wait_until_all_gone(watch, 1);
    if (events->guardian_lost)
        kill_orphans(watch->unrelated);
    else if (!events->all_gone)
        words_add(watch->arena, &observation->warnings,
                  "a process could not be killed; it may be stuck in a driver");
    progress_update(&watch->progress, true);
    tracker_end(&events->tracker);
    payload_conclude(&watch->progress);
    record_late_writes(watch);

    if (events->interrupts)
        start->ending = ENDED_BY_INTERRUPT;
    /* An app that finished instead of quitting is judged on its whole result. */
    if (start->ending == ENDED_AT_STOP_POINT && !start->app_signalled &&
        last_start_has_finished(observation, watch->request->slot))
        start->ending = ENDED_BY_ITSELF;
}
