#include "process/stop.h"

#include "base/clock.h"
#include "base/signals.h"

#include <math.h>
#include <signal.h>

/* For the helpers of a tool that has itself gone, and for a tool that was interrupted. */
static const double orphan_seconds = 1, interrupt_seconds = 3;

static bool app_ends_within(const Stopper *stopper, const AppProcess *app, double seconds)
{
    double end = monotonic_seconds() + seconds;
    while (app_process_is_running(app))
        if (monotonic_seconds() >= end || !stopper->pause(stopper->context))
            return false;
    return true;
}

typedef LIST(AppProcess) Family;

static Family family_of(Arena *arena, const Stopper *stopper, const AppProcess *app)
{
    Family family = {0};
    Pids pids = app_family(arena, stopper->run, app);
    Pids tree = process_descendants(arena, stopper->run->ancestor);
    FOR_EACH (pid, pids) {
        ProcessStatus status;
        /* Its parent shows that the pid has not passed to a stranger since it was listed. */
        if (process_status(*pid, 0, &status) &&
            (status.parent == stopper->run->ancestor || pids_contain(tree, status.parent)))
            *LIST_ADD(arena, &family) = (AppProcess){*pid, status.started, -1};
    }
    return family;
}

static void signal_family(Family family, int signal_number)
{
    FOR_EACH (member, family)
        app_process_signal(member, signal_number);
}

/* A tool that follows children waits for every one of them, and a tracer writes all the while. */
static bool kill_family(const Stopper *stopper, const AppProcess *app)
{
    SCOPED_ARENA(scratch);
    Family family = family_of(&scratch, stopper, app);
    signal_family(family, SIGKILL);
    return family.count;
}

AppEnd stop_app(const Stopper *stopper, const StopTimeouts *timeouts)
{
    SCOPED_ARENA(scratch);
    const AppProcess app = *stopper->app; /* the tool may launch another meanwhile */
    bool has_exited =
        !app_process_is_running(&app) || (connection_ask_to_quit(stopper->connection) &&
                                          app_ends_within(stopper, &app, timeouts->quit));
    Family family = family_of(&scratch, stopper, &app);
    signal_family(family, SIGTERM);
    bool has_ended = app_ends_within(stopper, &app, timeouts->terminate);
    signal_family(family, SIGKILL);
    for (double end = monotonic_seconds() + orphan_seconds;
         kill_family(stopper, &app) && monotonic_seconds() < end;)
        stopper->pause(stopper->context);
    return has_exited ? APP_EXITED : has_ended ? APP_TERMINATED : APP_KILLED;
}

/* A tool that writes is given longer. One that has launched the app again is not waited for. */
static bool wait_for_tool(const Stopper *stopper, double idle_seconds, double total_seconds)
{
    double start = monotonic_seconds(), last_write = start;
    long written = 0;
    do {
        SCOPED_ARENA(scratch);
        kill_family(stopper, &NO_APP_PROCESS);
        Pids tree = process_descendants(&scratch, stopper->run->ancestor);
        if (!tree.count)
            return true;
        long total = 0;
        FOR_EACH (pid, tree)
            total += process_number(*pid, 0, "io", "wchar");
        double now = monotonic_seconds();
        if (total != written)
            last_write = now;
        written = total;
        double idle = pids_contain(tree, stopper->run->launched)
                          ? idle_seconds
                          : fmin(idle_seconds, orphan_seconds);
        if (now - last_write >= idle || now - start >= total_seconds)
            return false;
    } while (!app_process_is_running(stopper->app) && stopper->pause(stopper->context));
    return false;
}

static bool tool_is_running(const Stopper *stopper)
{
    SCOPED_ARENA(scratch);
    return pids_contain(process_descendants(&scratch, stopper->run->ancestor),
                        stopper->run->launched);
}

ToolEnd stop_tool(const Stopper *stopper, const StopTimeouts *timeouts)
{
    /* A tool that never started the app is not about to finish. */
    if (stopper->app->pid && wait_for_tool(stopper, timeouts->tool_idle, timeouts->tool_total))
        return TOOL_EXITED;
    uint64_t started = process_start_time(stopper->run->launched);
    if (!tool_is_running(stopper))
        return TOOL_EXITED;
    signal_group(stopper->run->launched, started, SIGINT);
    signal_group(stopper->run->launched, started, SIGCONT);
    stop_app(stopper, &(StopTimeouts){0});
    wait_for_tool(stopper, interrupt_seconds, fmax(timeouts->tool_total, interrupt_seconds));
    return tool_is_running(stopper) ? TOOL_KILLED : TOOL_INTERRUPTED;
}
