#include "inspect/snapshot.h"

#include "base/clock.h"
#include "base/escape.h"
#include "inspect/crash.h"
#include "inspect/guest_stacks.h"
#include "inspect/locks.h"

#include <stdlib.h>

static const double window_seconds = 0.2;
enum { LOOKS_IN_WINDOW = 8 };

typedef struct {
    double running, waiting_for_core;
    long switches;
    bool was_seen_asleep;
} Activity;

static Activity thread_activity(pid_t pid, pid_t thread)
{
    SCOPED_ARENA(scratch);
    Activity activity = {.switches =
                             process_number(pid, thread, "status", "voluntary_ctxt_switches")};
    char *rest;
    activity.running = strtod(process_file(&scratch, pid, thread, "schedstat"), &rest) / 1e9;
    activity.waiting_for_core = strtod(rest, NULL) / 1e9;
    ProcessStatus status;
    /* The kernel keeps no scheduler statistics, so the coarser times have to do. */
    if (activity.running == 0 && process_status(pid, thread, &status))
        activity.running = status.user_seconds + status.system_seconds;
    return activity;
}

static const char *system_call_name(Arena *arena, pid_t pid, pid_t thread)
{
    SystemCall call;
    if (!thread_system_call(pid, thread, &call) || call.number < 0)
        return NULL;
    return call.name ? call.name : text_format(arena, "system call %ld", call.number);
}

static void measure_thread(Arena *arena, pid_t pid, ThreadSnapshot *thread, Activity before,
                           double seconds)
{
    ProcessStatus status = {.state = 'Z'};
    process_status(pid, thread->tid, &status);
    Activity after = thread_activity(pid, thread->tid);
    thread->name = text_copy(arena, status.name);
    thread->state = status.state;
    thread->system_call = system_call_name(arena, pid, thread->tid);
    if (status.state == 'Z')
        return;
    thread->crash_signal = handled_crash_signal(pid, thread->tid);
    double share = (after.running - before.running) / seconds;
    double waiting = (after.waiting_for_core - before.waiting_for_core) / seconds;
    thread->cpu_share = share < 1 ? share : 1;
    /* A thread that spins does not always get much CPU time. On a loaded host it mostly waits for a
     * core, and under strace it waits for the tracer. A thread that wakes often and sleeps again
     * also waits for a core, but unlike a spinning one it gives the core up by itself. */
    long switches = after.switches - before.switches;
    bool is_traced = process_number(pid, thread->tid, "status", "TracerPid");
    /* One that slept at all and got next to no CPU time has only just woken. */
    bool wants_core = !switches || (switches < 3 && share > 0.01) || is_traced;
    bool stays_awake = status.state != 'S' && !before.was_seen_asleep;
    thread->busy = share > 0.3 || (switches > 1000 && share > 0.05) ||
                   (stays_awake && status.state == 'R' && share + waiting > 0.3 && wants_core) ||
                   (stays_awake && is_traced && (switches > 10 || share > 0.1));
}

static RunSnapshot list_threads(Arena *arena, const SnapshotRequest *request)
{
    RunSnapshot snapshot = {0};
    Pids tree = {0};
    if (request->has_ancestor && request->ancestor)
        *LIST_ADD(arena, &tree) = request->ancestor;
    LIST_EXTEND(arena, &tree, process_descendants(arena, request->ancestor));
    Pids below_app = process_descendants(arena, request->app);
    FOR_EACH (pid, tree) {
        ProcessStatus status;
        if (!process_status(*pid, 0, &status))
            continue;
        ProcessSnapshot *process = LIST_ADD(arena, &snapshot.processes);
        *process = (ProcessSnapshot){
            .pid = *pid,
            .parent = status.parent,
            .name = text_copy(arena, status.name),
            .command = shell_command(arena, process_words(arena, *pid, "cmdline")),
            .of_app = *pid == request->app || pids_contain(below_app, *pid)};
        FOR_EACH (thread, process_threads(arena, *pid))
            LIST_ADD(arena, &process->threads)->tid = *thread;
    }
    return snapshot;
}

/* One look may catch a thread that mostly sleeps just as it wakes. */
static void look_for_sleep(const RunSnapshot *snapshot, Activity *activity)
{
    ProcessStatus status;
    FOR_EACH (process, snapshot->processes)
        FOR_EACH (thread, process->threads) {
            activity->was_seen_asleep =
                activity->was_seen_asleep ||
                (process_status(process->pid, thread->tid, &status) && status.state == 'S');
            activity++;
        }
}

static void measure_threads(Arena *arena, RunSnapshot *snapshot)
{
    LIST(Activity) before = {0};
    double start = monotonic_seconds();
    FOR_EACH (process, snapshot->processes)
        FOR_EACH (thread, process->threads)
            *LIST_ADD(arena, &before) = thread_activity(process->pid, thread->tid);
    for (int look = 0; before.count && look < LOOKS_IN_WINDOW; look++) {
        look_for_sleep(snapshot, before.items);
        sleep_seconds(window_seconds / LOOKS_IN_WINDOW);
    }
    double seconds = monotonic_seconds() - start;
    size_t index = 0;
    FOR_EACH (process, snapshot->processes)
        FOR_EACH (thread, process->threads)
            if (index < before.count)
                measure_thread(arena, process->pid, thread, before.items[index++], seconds);
}

RunSnapshot run_snapshot_take(Arena *arena, const SnapshotRequest *request)
{
    RunSnapshot snapshot = list_threads(arena, request);
    measure_threads(arena, &snapshot);
    /* If a debugger holds the app, it is the debugger that is stuck, so its stacks are needed
     * too. */
    ProcessStatus app;
    bool tool_matters = !process_status(request->app, 0, &app) || app.state == 't';
    FOR_EACH (process, snapshot.processes) {
        if (!tool_matters && !process->of_app)
            continue;
        if (process->pid == request->app && request->stack_helper) {
            if (take_guest_stacks(arena, request->stack_helper, process->pid, &process->threads))
                continue;
            words_add(arena, &snapshot.notes,
                      "vgdb did not answer, so the stacks are valgrind's own");
        }
        take_stacks(arena, process->pid, &process->threads, request->may_disturb, &snapshot.notes);
        find_awaited_threads(process->pid, &process->threads);
    }
    return snapshot;
}
