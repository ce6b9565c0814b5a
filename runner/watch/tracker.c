#include "watch/tracker.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/write.h"
#include "task/slot_files.h"

#include <string.h>
#include <unistd.h>

void tracker_begin(Tracker *tracker, pid_t ancestor)
{
    tracker->run = (RunTree){
        .ancestor = ancestor, .has_tool = tracker->tool, .program = tracker->slot->program};
    tracker->app = NO_APP_PROCESS;
    /* Under Wine it is the server that opens the program, and nobody executes it. */
    tracker->gate = (ExecGate){tracker->slot->task->is_windows ? NULL : tracker->slot->program, -1};
    tracker->observation->program_never_opened = tracker->tool && exec_gate_close(&tracker->gate);
}

static void record_exit(Tracker *tracker, Exit ended)
{
    Exit *recorded = &tracker->observation->app_exit;
    if (tracker->exit_recorded || !ended.known)
        return;
    tracker->exit_recorded = true;
    if (!recorded->known || recorded->status == 0)
        *recorded = ended;
}

/* One launch whose end was not seen leaves the whole run's in doubt, unless another failed. */
static void close_launch(Tracker *tracker)
{
    Exit *recorded = &tracker->observation->app_exit;
    if (!tracker->app.pid)
        return;
    record_exit(tracker, app_process_exit(&tracker->app));
    tracker->exit_lost |= !tracker->exit_recorded;
    if (tracker->exit_lost && recorded->status == 0)
        recorded->known = false;
    app_process_close(&tracker->app);
}

/* An earlier pass's finish file must not vouch for this one. */
static void forget_earlier_finish(const Tracker *tracker)
{
    SCOPED_ARENA(scratch);
    const char *path = slot_path(&scratch, tracker->slot, FINISH_FILE);
    if (tracker->app.pid && same_stamp(file_stamp(path), tracker->finish_at_exit))
        remove_file(path);
}

void tracker_adopt(Tracker *tracker, pid_t pid)
{
    SCOPED_ARENA(scratch);
    close_launch(tracker);
    forget_earlier_finish(tracker);
    tracker->app = app_process_open(pid);
    run_tree_note_launch(&tracker->run, &tracker->app);
    tracker->running = true;
    tracker->described = tracker->exit_recorded = false;
    tracker->observation->launches++;
    if (!tracker->tool)
        return;
    const char *directory = process_path(&scratch, pid, 0, "cwd");
    if (is_directory(directory) && !same_file(directory, tracker->slot->directory))
        tracker->observation->app_directory = path_real(tracker->arena, directory);
    Pids threads = process_threads(&scratch, pid);
    FOR_EACH (thread, threads)
        priority_apply(tracker->priority, *thread);
}

void tracker_reaped(Tracker *tracker, pid_t pid, int status)
{
    if (pid == tracker->app.pid)
        record_exit(tracker, (Exit){true, status});
}

static void record_injections(Tracker *tracker)
{
    if (tracker->described || !runs_program(tracker->app.pid, tracker->slot->program))
        return;
    Words environment = process_words(tracker->arena, tracker->app.pid, "environ");
    Words *injected = &tracker->observation->injected;
    tracker->described = environment.count;
    *injected = (Words){0};
    FOR_EACH (variable, environment)
        if (strchr(*variable, '=') && !words_contain(tracker->environment, *variable) &&
            !matches_any("_=*|PWD=*|OLDPWD=*|SHLVL=*|LINES=*|COLUMNS=*", *variable))
            words_add(tracker->arena, injected, *variable);
}

/* Another launch waits at the gate. The slot of an unknown tool is left alone, because that tool
 * may keep files of its own there. */
static void renew_slot(Tracker *tracker, pid_t next)
{
    SCOPED_ARENA(scratch);
    Observation *observation = tracker->observation;
    observation->pass_was_unfinished |= observation->mode != MODE_PLAIN &&
                                        observation->ending != ENDED_AT_STOP_POINT &&
                                        !tracker->finish_at_exit.inode;
    Pids left = app_family(&scratch, &tracker->run, &NO_APP_PROCESS);
    if (!tracker->tool->known || left.count > pids_contain(left, next))
        return;
    const char *folder =
        text_format(&scratch, "%s/pass-%u", tracker->tool->directory, observation->launches);
    Error ignored; /* The verdict says that the pass had no fresh slot. */
    /* The kernel lets the launch go on by itself if we take too long. */
    observation->fresh_slots +=
        slot_renew(tracker->slot, folder, &ignored) && !runs_program(next, tracker->slot->program);
}

static bool admit_visitor(Tracker *tracker)
{
    pid_t pid = exec_gate_visitor(&tracker->gate, tracker->run.ancestor);
    tracker->observation->program_never_opened = false;
    if (pid && tracker->app.pid)
        renew_slot(tracker, pid);
    if (pid)
        tracker_adopt(tracker, pid);
    exec_gate_open(&tracker->gate);
    return pid;
}

static bool look_for_launch(Tracker *tracker)
{
    if (exec_gate_has_visitor(&tracker->gate))
        return admit_visitor(tracker);
    /* The gate closes only while nobody has the program open, so nobody runs it then. */
    if (exec_gate_close(&tracker->gate))
        return false;
    pid_t pid = find_app(tracker->run.ancestor, tracker->slot->program, !tracker->app.pid);
    if (pid)
        tracker_adopt(tracker, pid);
    return pid;
}

bool tracker_update(Tracker *tracker)
{
    SCOPED_ARENA(scratch);
    if (tracker->running && !app_process_is_running(&tracker->app)) {
        tracker->running = false;
        if (tracker->tool) /* This comes first, since the next launch may be close behind. */
            exec_gate_close(&tracker->gate);
        tracker->observation->app_gone_at = monotonic_seconds();
        tracker->finish_at_exit = file_stamp(slot_path(&scratch, tracker->slot, FINISH_FILE));
        record_exit(tracker, app_process_exit(&tracker->app));
    }
    if (!tracker->tool)
        return false;
    if (!tracker->running)
        return look_for_launch(tracker);
    record_injections(tracker);
    return false;
}

void tracker_end(Tracker *tracker)
{
    exec_gate_open(&tracker->gate);
    close_launch(tracker);
}
