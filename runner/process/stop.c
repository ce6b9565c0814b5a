#include "process/stop.h"

#include "base/clock.h"
#include "base/signals.h"

#include <math.h>
#include <signal.h>

/* The first is the time for helpers of a tool that has itself gone. The second is the time for a
 * tool to react to SIGINT. */
static const double orphan_seconds = 1, interrupt_seconds = 3;

static bool app_ends_within(const StopTarget *target, const AppProcess *app, double seconds)
{
    double end = running_seconds() + seconds;
    while (app_process_is_running(app))
        if (running_seconds() >= end || !target->pause(target->context))
            return false;
    return true;
}

typedef LIST(AppProcess) Family;

static Family family_of(Arena *arena, const StopTarget *target, const AppProcess *app)
{
    Family family = {0};
    Pids pids = app_family(arena, target->run, app);
    Pids tree = process_descendants(arena, target->run->ancestor);
    FOR_EACH (pid, pids) {
        ProcessStatus status;
        /* The pid may have passed to an unrelated process since it was listed. Its parent shows
         * that it has not. */
        if (process_status(*pid, 0, &status) &&
            (status.parent == target->run->ancestor || pids_contain(tree, status.parent)))
            *LIST_ADD(arena, &family) = (AppProcess){*pid, status.started, -1};
    }
    return family;
}

static void signal_family(Family family, int signal_number)
{
    FOR_EACH (member, family)
        app_process_signal(member, signal_number);
}

/* A tool that follows child processes waits for every one of them, and a tracer keeps writing
 * meanwhile. The app's children must therefore go before the tool can finish. */
static bool kill_family(const StopTarget *target, const AppProcess *app)
{
    SCOPED_ARENA(scratch);
    Family family = family_of(&scratch, target, app);
    signal_family(family, SIGKILL);
    return family.count;
}

AppEnd stop_app(const StopTarget *target, const StopTimeouts *timeouts)
{
    SCOPED_ARENA(scratch);
    /* This is a copy, because the tool may launch the app again meanwhile. */
    const AppProcess app = *target->app;
    bool has_exited =
        !app_process_is_running(&app) || (connection_ask_to_quit(target->connection) &&
                                          app_ends_within(target, &app, timeouts->quit));
    Family family = family_of(&scratch, target, &app);
    signal_family(family, SIGTERM);
    bool has_ended = app_ends_within(target, &app, timeouts->terminate);
    signal_family(family, SIGKILL);
    for (double end = running_seconds() + orphan_seconds;
         kill_family(target, &app) && running_seconds() < end;)
        target->pause(target->context);
    return has_exited ? APP_EXITED : has_ended ? APP_TERMINATED : APP_KILLED;
}

/* Gives true once the tool has gone. It gets more time while it writes, since that may be its
 * report. The wait ends at once if it launches the app again. */
static bool wait_for_tool(const StopTarget *target, double idle_seconds, double total_seconds)
{
    double start = running_seconds(), last_write = start;
    long written = 0;
    do {
        SCOPED_ARENA(scratch);
        kill_family(target, &NO_APP_PROCESS);
        Pids tree = process_descendants(&scratch, target->run->ancestor);
        if (!tree.count)
            return true;
        long total = 0;
        FOR_EACH (pid, tree)
            total += process_number(*pid, 0, "io", "wchar");
        double now = running_seconds();
        if (total != written)
            last_write = now;
        written = total;
        double idle = pids_contain(tree, target->run->launched)
                          ? idle_seconds
                          : fmin(idle_seconds, orphan_seconds);
        if (now - last_write >= idle || now - start >= total_seconds)
            return false;
    } while (!app_process_is_running(target->app) && target->pause(target->context));
    return false;
}

static bool tool_is_running(const StopTarget *target)
{
    SCOPED_ARENA(scratch);
    return pids_contain(process_descendants(&scratch, target->run->ancestor),
                        target->run->launched);
}

ToolEnd stop_tool(const StopTarget *target, const StopTimeouts *timeouts)
{
    /* A tool that never started the app is not about to finish. */
    if (target->app->pid && wait_for_tool(target, timeouts->tool_idle, timeouts->tool_total))
        return TOOL_EXITED;
    uint64_t started = process_start_time(target->run->launched);
    if (!tool_is_running(target))
        return TOOL_EXITED;
    signal_group(target->run->launched, started, SIGINT);
    signal_group(target->run->launched, started, SIGCONT);
    stop_app(target, &(StopTimeouts){0});
    wait_for_tool(target, interrupt_seconds, fmax(timeouts->tool_total, interrupt_seconds));
    return tool_is_running(target) ? TOOL_KILLED : TOOL_INTERRUPTED;
}
