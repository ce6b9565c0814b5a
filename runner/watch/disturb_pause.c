/* Makes the disturbances that the app stays in memory for: a suspension and CPU throttling. */
#include "watch/disturbing.h"

#include "base/clock.h"

#include <math.h>
#include <time.h>

/* The client sets no limit, but we do not wait longer for the app to stand still. */
static const double longest_stop_seconds = 15;
/* An app is busy if it uses this many cores, and this share of what it used before. */
static const double busy_cores = 0.02, busy_share = 0.25;
enum { THROTTLED_SECONDS = 12 };

/* The clocks are far finer than the ticks in /proc, so they show the work of a GPU app too. */
static CpuReading read_cpu(const Watch *watch)
{
    SCOPED_ARENA(scratch);
    const Tracker *tracker = &watch->events.tracker;
    CpuReading reading = {watch->observation->time.active, 0};
    FOR_EACH (pid, app_family(&scratch, &tracker->run, &tracker->app)) {
        clockid_t clock;
        struct timespec used;
        if (clock_getcpuclockid(*pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
            reading.seconds += (double)used.tv_sec + (double)used.tv_nsec / 1e9;
    }
    return reading;
}

static double cores_between(CpuReading from, CpuReading to)
{
    return to.at > from.at && from.at > 0 ? fmax(0, to.seconds - from.seconds) / (to.at - from.at)
                                          : NAN;
}

void follow_cpu_use(Watch *watch)
{
    Underway *underway = &watch->request->disturber->underway;
    if (watch->progress.phase != PHASE_RUNNING ||
        watch->observation->time.active < underway->latest.at + 1)
        return;
    underway->earlier = underway->latest;
    underway->latest = read_cpu(watch);
}

bool set_suspended(Watch *watch, bool is_suspended)
{
    Disturber *disturber = watch->request->disturber;
    const Connection *connection = &watch->status.connection;
    if (disturber->is_suspended != is_suspended &&
        connection->protocol->set_suspended(connection, is_suspended))
        disturber->is_suspended = is_suspended;
    return disturber->is_suspended == is_suspended &&
           !connection->protocol->has_unread_request(connection);
}

/* A pause begins just after a report, so that the next one shows how far the app got meanwhile. */
static Disturbed *begin_pause(Watch *watch)
{
    Disturber *disturber = watch->request->disturber;
    Underway *underway = &disturber->underway;
    const StatusReport *report = latest_report(watch);
    if (!report || report->at < underway->due_at || underway->earlier.at == 0)
        return NULL;
    Disturbed *made = begin_disturbance(watch);
    underway->latest = underway->still_since = read_cpu(watch);
    underway->busy_at = made->at;
    underway->work_count = watch->observation->work.advances + watch->request->gpu->completions;
    made->pause.cpu_running = cores_between(underway->earlier, underway->latest);
    return made;
}

static void measure_suspension(Watch *watch, Disturbed *made)
{
    Underway *underway = &watch->request->disturber->underway;
    PauseFacts *pause = &made->pause;
    CpuReading now = read_cpu(watch);
    uint64_t count = watch->observation->work.advances + watch->request->gpu->completions;
    if (count != underway->work_count)
        pause->last_advance_after = now.at - made->at;
    if (count != underway->work_count || !pause->was_read ||
        cores_between(underway->latest, now) > fmax(busy_cores, busy_share * pause->cpu_running)) {
        underway->busy_at = now.at;
        underway->still_since = now;
        pause->gpu_suspended = NAN;
    }
    const GpuMonitor *monitor = &watch->request->gpu->monitor;
    double idle_from = monotonic_seconds() - (now.at - underway->busy_at);
    pause->gpu_suspended = fmax(pause->gpu_suspended, gpu_monitor_load_since(monitor, idle_from));
    pause->gpu_work_has_owner = !isnan(monitor->seen.worked_at);
    made->stop_seconds = underway->busy_at - made->at;
    pause->stood_still = now.at >= underway->busy_at + made->what->value;
    pause->cpu_suspended =
        cores_between(pause->stood_still ? underway->still_since : underway->earlier, now);
    underway->work_count = count;
    underway->latest = now;
}

StepResult step_suspend(Watch *watch, const Disturbance *disturbance)
{
    Underway *underway = &watch->request->disturber->underway;
    Disturbed *made = underway->made;
    double now = watch->observation->time.active;
    if (!made) {
        if (begin_pause(watch)) {
            underway->earlier = underway->latest;
            set_suspended(watch, true);
        }
        return STEP_GOES_ON;
    }
    if (underway->resume_at == 0) {
        measure_suspension(watch, made);
        made->pause.was_read = set_suspended(watch, true);
        if (!made->pause.stood_still && now < made->at + disturbance->value + longest_stop_seconds)
            return STEP_GOES_ON;
        underway->resume_at = now;
    }
    /* An app that reads no request leaves no room for the next. */
    if (!made->pause.was_read)
        watch->request->disturber->is_suspended = false;
    return set_suspended(watch, false) || !made->pause.was_read ? STEP_DONE : STEP_GOES_ON;
}

static void measure_throttling(Watch *watch, PauseFacts *pause)
{
    Disturber *disturber = watch->request->disturber;
    Underway *underway = &disturber->underway;
    CpuReading now = read_cpu(watch);
    underway->cpu_seconds[disturber->is_suspended] +=
        fmax(0, now.seconds - underway->latest.seconds);
    underway->wall_seconds[disturber->is_suspended] += now.at - underway->latest.at;
    underway->latest = now;
    if (underway->wall_seconds[false] > 0 && underway->wall_seconds[true] > 0) {
        pause->cpu_running = underway->cpu_seconds[false] / underway->wall_seconds[false];
        pause->cpu_suspended = underway->cpu_seconds[true] / underway->wall_seconds[true];
    }
}

/* Each second the client adds its limit to an allowance, and lets tasks run if that is 100. */
StepResult step_throttle(Watch *watch, const Disturbance *disturbance)
{
    Disturber *disturber = watch->request->disturber;
    Underway *underway = &disturber->underway;
    Disturbed *made = underway->made ? underway->made : begin_pause(watch);
    if (!made)
        return STEP_GOES_ON;
    measure_throttling(watch, &made->pause);
    double age = watch->observation->time.active - made->at;
    for (; underway->seconds_throttled <= age; underway->seconds_throttled++)
        underway->allowance = fmod(underway->allowance, 100) + disturbance->value;
    bool was_suspended = disturber->is_suspended;
    bool is_over = age >= THROTTLED_SECONDS;
    bool is_read = set_suspended(watch, !is_over && underway->allowance < 100);
    /* A request to resume can be sent only after the one to suspend has been read. */
    made->pause.suspensions += was_suspended && !disturber->is_suspended;
    made->pause.was_read |= made->pause.suspensions > 0;
    if (is_over && !made->pause.was_read)
        disturber->is_suspended = false;
    return is_over && (is_read || !made->pause.was_read) ? STEP_DONE : STEP_GOES_ON;
}
