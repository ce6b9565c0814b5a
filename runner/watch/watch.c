#include "watch/watch.h"

#include "base/clock.h"
#include "slot/init_data.h"
#include "watch/ending.h"
#include "watch/stragglers.h"
#include "watch/terminal.h"

#include <math.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_SUSPICIONS = 5 };

const char *phase_complaint(Phase phase)
{
    static const char *const complaints[] = {
        [PHASE_LAUNCH] = "the tool has not started the app",
        [PHASE_STARTUP] = "the app has not initialised BOINC",
        [PHASE_RUNNING] = "the app has made no progress",
        [PHASE_EXIT] = "the app has finished but has not exited",
        [PHASE_TOOL] = "the app is gone but the tool has not exited",
    };
    return complaints[phase];
}

/* The look disturbs nothing, since the app may well be healthy. */
static void voice_suspicion(Watch *watch)
{
    SCOPED_ARENA(scratch);
    const Progress *progress = &watch->progress;
    const StatusCallbacks *callbacks = &watch->request->callbacks;
    Diagnosis diagnosis = watch_diagnose(&scratch, watch, false);
    double limit = hang_limit(&watch->limits, progress->phase);
    const char *text = text_format(
        watch->arena, "suspected stall: %s for %s. %s%s", phase_complaint(progress->phase),
        duration_text(&scratch, progress_quiet_for(progress)),
        diagnosis_sentence(&scratch, &diagnosis),
        isfinite(limit) ? text_format(&scratch, ". The limit is %s", duration_text(&scratch, limit))
                        : "");
    words_add(watch->arena, &watch->observation->warnings, text);
    if (callbacks->notice)
        callbacks->notice(callbacks->context, text);
}

static void consider_suspicion(Watch *watch)
{
    const Progress *progress = &watch->progress;
    double quiet = progress_quiet_for(progress);
    bool due = quiet >= suspicion_limit(progress->phase, watch->observation->longest_quiet) &&
               quiet + 2 < hang_limit(&watch->limits, progress->phase);
    if (due && !watch->suspected && watch->suspicions++ < MOST_SUSPICIONS &&
        !watch->request->launch.takes_terminal)
        voice_suspicion(watch);
    watch->suspected = due;
}

static double time_to_hang(const Watch *watch)
{
    if (only_stragglers_left(watch)) /* They have a limit of their own. */
        return INFINITY;
    return hang_limit(&watch->limits, watch->progress.phase) - progress_quiet_for(&watch->progress);
}

static double time_to_limit(const Watch *watch)
{
    return fmin(fmin(time_to_hang(watch),
                     time_to_stop_point(&watch->stop, &watch->limits, &watch->progress)),
                watch->limits.total - watch->observation->counted);
}

/* Once a second, but more often while the app is being looked for or a limit is short. */
static double time_to_next_look(const Watch *watch)
{
    const Tracker *tracker = &watch->events.tracker;
    const Progress *progress = &watch->progress;
    double pause = fmin(fmin(1, watch->limits.stall / 4),
                        gpu_watch_pause(watch->request->gpu, watch->observation->counted));
    double since = watch->observation->counted - progress->last_progress_at;
    bool searching = tracker->running ? !tracker->described : tracker->gate.descriptor < 0;
    if (tracker->tool && searching)
        pause = fmin(pause, watch->request->launch.takes_terminal ? 0.05 : 0.003 + since / 50);
    if (progress->phase == PHASE_STARTUP || watch->events.launched_is_gone)
        pause = fmin(pause, 0.1 + since / 4);
    if (watch->stop.is_reached && watch->observation->ending != ENDED_AT_STOP_POINT)
        pause = fmin(pause, 0.1);
    if (watch->request->callbacks.awaits_finish && progress->phase < PHASE_EXIT)
        pause = fmin(pause, 0.01 + watch->observation->counted / 20);
    return fmin(pause, time_to_limit(watch));
}

/* False when the run is over. */
static bool look_and_act(Watch *watch)
{
    const Events *events = &watch->events;
    const StatusCallbacks *callbacks = &watch->request->callbacks;
    if (events->all_gone || events->guardian_lost || events->launch_errno)
        return false;
    progress_update(&watch->progress, time_to_limit(watch) <= 0);
    /* Closing an inotify descriptor takes milliseconds, which the API's last sleep hides.
     * With children, it may be only one of them that has finished. */
    if (watch->progress.phase == PHASE_EXIT && !watch->observation->history.saw_children)
        link_watch_end(watch->arena, &watch->links, watch->observation);
    if (callbacks->status && !watch->request->launch.takes_terminal)
        callbacks->status(callbacks->context, watch->progress.phase, watch->observation);

    if (events->interrupts)
        return end_run(watch, ENDED_BY_INTERRUPT);
    if (only_stragglers_left(watch) &&
        (stragglers_had_their_time(watch) || time_to_limit(watch) <= 0))
        return end_run(watch, ENDED_BY_ITSELF);
    if (time_to_hang(watch) <= 0)
        return end_run(watch, ENDED_AT_HANG);
    if (watch->observation->counted >= watch->limits.total)
        return end_run(watch, ENDED_AT_TIMEOUT);
    if (stop_point_is_due(&watch->stop, &watch->limits, &watch->progress))
        return end_run(watch, ENDED_AT_STOP_POINT);
    consider_suspicion(watch);
    return true;
}

static bool get_ready(Watch *watch, Error *error)
{
    const WatchRequest *request = watch->request;
    Observation *observation = watch->observation;
    Events *events = &watch->events;
    if ((observation->mode == MODE_CLIENT &&
         !client_side_open(&watch->client, request->slot, error)) ||
        (request->wine &&
         !wine_session_open(watch->arena, request->wine, request->slot, &request->launch,
                            observation->mode == MODE_CLIENT, &watch->wine, error)))
        return false;
    watch->strangers = process_descendants(watch->arena, getpid());
    if (!guardian_start(&events->guardian, &request->launch, request->slot->program,
                        &watch->client.channels, error))
        return false;
    Start start = {events->guardian.pid, watch->client.channels.key,
                   observation->checkpoint_cpu_time, observation->checkpoint_elapsed_time};
    if (!init_data_write(request->slot, &start, error) || !events_open(events, error))
        return false;
    const char *refusal =
        request->sampler ? cpu_sampler_attach(request->sampler, start.client_pid) : NULL;
    if (refusal)
        words_format(watch->arena, &observation->warnings, "no CPU profile was taken: %s", refusal);
    tracker_begin(&events->tracker, events->guardian.pid);
    progress_begin(&watch->progress);
    watch->links = link_watch_begin(watch->arena, request->slot);
    client_side_exchange(&watch->client, 0, observation); /* a heartbeat awaits the app */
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

static void clean_up(Watch *watch, bool watched)
{
    WindowsEnd *windows = &watch->observation->windows;
    guardian_dismiss(&watch->events.guardian);
    link_watch_end(watch->arena, &watch->links, watch->observation);
    windows->has_code = watched && wine_session_exit_code(&watch->wine, &windows->code);
    wine_session_close(&watch->wine);
    events_close(&watch->events);
    channels_close(&watch->client.channels);
    file_progress_release(&watch->progress.files);
    if (watch->request->sampler)
        cpu_sampler_detach(watch->request->sampler);
}

bool watch_run(Arena *arena, const WatchRequest *request, Observation *observation, Error *error)
{
    Watch watch = {.arena = arena,
                   .request = request,
                   .observation = observation,
                   .limits = limits_of(request),
                   .client = {.channels = NO_CHANNELS},
                   .links = NO_LINK_WATCH,
                   .launched_gone_at = INFINITY};
    watch.events =
        (Events){.guardian = {.socket = -1},
                 .observation = observation,
                 .sampler = request->sampler,
                 .signals = -1,
                 .tracker = {.arena = arena,
                             .slot = request->slot,
                             .observation = observation,
                             .tool = request->tool,
                             .priority = request->app_priority,
                             .environment = words_copy(arena, request->launch.environment)}};
    words_extend(arena, &watch.events.tracker.environment, request->app_variables);
    watch.progress = (Progress){
        .slot = request->slot,
        .tool = request->tool,
        .stdout_path = observation->mode == MODE_PLAIN ? request->launch.stdout_path : NULL,
        .tracker = &watch.events.tracker,
        .client = &watch.client,
        .gpu = request->gpu,
        .observation = observation,
        .files = {.arena = arena}};
    /* Should the guardian be killed, what it guarded comes to us and not to init. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    Pids before_wine = request->wine ? process_descendants(arena, getpid()) : (Pids){0};
    bool watched = get_ready(&watch, error) && supervise(&watch, error);
    clean_up(&watch, watched);
    if (request->wine) /* Its guardian may have been killed. */
        kill_orphans(before_wine);
    return watched;
}
