#include "watch/events.h"

#include "base/clock.h"
#include "base/interrupt.h"

#include <math.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

bool events_open(Events *events, Error *error)
{
    sigset_t signals;
    interrupt_signals(&signals);
    sigaddset(&signals, SIGIO);
    sigaddset(&signals, SIGCONT);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    events->signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    events->last_reading = running_seconds();
    if (events->observation->time.wall == 0)
        events->observation->time.began_at = monotonic_seconds();
    return events->signals >= 0 || FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot watch signals");
}

/* Gives true if a SIGCONT shows that we had been stopped. */
static bool read_signals(Events *events)
{
    bool continued = false;
    struct signalfd_siginfo taken;
    while (read(events->signals, &taken, sizeof taken) == sizeof taken) {
        continued |= taken.ssi_signo == SIGCONT;
        events->interrupts += taken.ssi_signo != SIGCONT && taken.ssi_signo != SIGIO;
    }
    return continued;
}

/* Time during which we were stopped or frozen says nothing about the app, so it does not count
 * towards any limit. A freezer sends no SIGCONT, and shows only as a wait that took too long. */
static void read_clock(Events *events, double meant_to_wait, bool continued)
{
    double now = running_seconds(), passed = now - events->last_reading;
    events->last_reading = now;
    events->observation->time.wall += passed;
    if (!continued)
        events->observation->time.active += fmin(passed, meant_to_wait + 2);
}

static void announce_app(Events *events)
{
    guardian_set_app(&events->guardian, events->tracker.app.pid);
    if (events->sampler)
        cpu_sampler_mark_app(events->sampler, events->tracker.app.pid);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void handle_event(Events *events, const GuardianEvent *event)
{
    Observation *observation = events->observation;

    switch (event->kind) {
    case GUARDIAN_LAUNCHED:
        events->tracker.run.launched = event->pid;
        if (!events->tracker.tool) {
            tracker_adopt(&events->tracker, event->pid);
            announce_app(events);
        }
        break;
    case GUARDIAN_LAUNCH_FAILED:
        events->launch_errno = event->status;
        break;
    case GUARDIAN_REAPED:
        tracker_reaped(&events->tracker, event->pid, event->status);
        events->launched_is_gone |= event->pid == events->tracker.run.launched;
        if (event->pid == events->tracker.run.launched && event->pid != events->tracker.app.pid)
            events->tracker.start->tool_exit = (Exit){true, event->status};
        break;
    case GUARDIAN_ALL_GONE:
        events->all_gone = true;
        observation->use.user_seconds += seconds_of(event->usage.ru_utime);
        observation->use.system_seconds += seconds_of(event->usage.ru_stime);
        observation->use.peak_memory_bytes =
            fmax(observation->use.peak_memory_bytes, 1024 * (double)event->usage.ru_maxrss);
        break;
    case GUARDIAN_LOST:
        events->guardian_lost = true;
        break;
    }
}

void events_wait(Events *events, double seconds)
{
    struct pollfd watched[] = {
        {events->signals, POLLIN, 0},
        {events->guardian_lost ? -1 : events->guardian.socket, POLLIN, 0},
        {events->tracker.running ? events->tracker.app.pidfd : -1, POLLIN, 0},
        {events->tracker.exec_count.descriptor, POLLIN, 0},
    };
    poll(watched, COUNT_OF(watched), (int)ceil(1000 * fmax(seconds, 0)));
    read_clock(events, seconds, read_signals(events));
    GuardianEvent event;
    /* The count is limited so that processes which keep forking and exiting cannot hold up the time
     * limits. */
    for (int left = 1000;
         left && !events->guardian_lost && guardian_next_event(&events->guardian, &event); left--)
        handle_event(events, &event);
    if (tracker_update(&events->tracker))
        announce_app(events);
    if (events->sampler)
        cpu_sampler_drain(events->sampler);
}

void events_close(Events *events)
{
    close_descriptor(&events->signals);
}
