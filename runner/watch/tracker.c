#include "watch/tracker.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/write.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

void tracker_begin(Tracker *tracker, pid_t ancestor)
{
    tracker->run.ancestor = ancestor;
    tracker->run.has_tool = tracker->tool;
    tracker->app = NO_APP_PROCESS;
    tracker->lease =
        (ExecLease){tracker->runtime->executes_program ? tracker->slot->program : NULL, -1};
    tracker->exec_count = exec_count_begin(tracker->tool ? tracker->lease.program : NULL);
    tracker->start->launches.program_never_opened =
        tracker->tool && exec_lease_take(&tracker->lease);
}

static bool is_running_app(const Tracker *tracker, pid_t pid)
{
    return tracker->run.program.is_run_by(pid, tracker->run.program.path);
}

static FileStamp finish_stamp(const Tracker *tracker)
{
    return tracker->finish_path ? file_stamp(tracker->finish_path) : (FileStamp){0};
}

static void record_exit(Tracker *tracker, Exit ended)
{
    Exit *recorded = &tracker->start->app_exit;
    if (tracker->exit_recorded || !ended.known)
        return;
    tracker->exit_recorded = true;
    if (!recorded->known || is_good_exit(tracker->protocol, recorded->status))
        *recorded = ended;
}

/* If the end of one launch was not seen, we cannot say that the app ended well. A failure
 * in another launch is still known. */
static void close_launch(Tracker *tracker)
{
    Exit *recorded = &tracker->start->app_exit;
    if (!tracker->app.pid)
        return;
    record_exit(tracker, app_process_exit(&tracker->app));
    tracker->exit_lost |= !tracker->exit_recorded;
    if (tracker->exit_lost && is_good_exit(tracker->protocol, recorded->status))
        recorded->known = false;
    app_process_close(&tracker->app);
}

/* The finish file of an earlier pass must not count as evidence that this one finished. */
static void remove_earlier_finish(const Tracker *tracker)
{
    if (tracker->finish_at_exit.inode && same_stamp(finish_stamp(tracker), tracker->finish_at_exit))
        remove_file(tracker->finish_path);
}

void tracker_adopt(Tracker *tracker, pid_t pid)
{
    SCOPED_ARENA(scratch);
    close_launch(tracker);
    remove_earlier_finish(tracker);
    tracker->app = app_process_open(pid);
    run_tree_note_launch(&tracker->run, &tracker->app);
    tracker->running = true;
    tracker->described = tracker->exit_recorded = false;
    tracker->start->launches.count++;
    if (!tracker->tool)
        return;
    const char *directory = process_path(&scratch, pid, 0, "cwd");
    if (is_directory(directory) && !same_file(directory, tracker->slot->working_directory))
        tracker->start->launches.directory = path_real(tracker->arena, directory);
    FOR_EACH (thread, process_threads(&scratch, pid))
        priority_apply(tracker->priority, *thread);
}

void tracker_reaped(Tracker *tracker, pid_t pid, int status)
{
    if (pid == tracker->app.pid)
        record_exit(tracker, (Exit){true, status});
}

static void record_injections(Tracker *tracker)
{
    if (tracker->described || !is_running_app(tracker, tracker->app.pid))
        return;
    Words environment = process_words(tracker->arena, tracker->app.pid, "environ");
    Words *injected = &tracker->start->launches.injected;
    tracker->described = environment.count;
    *injected = (Words){0};
    FOR_EACH (variable, environment)
        if (strchr(*variable, '=') && !words_contain(tracker->environment, *variable) &&
            !matches_any("_=*|PWD=*|OLDPWD=*|SHLVL=*|LINES=*|COLUMNS=*", *variable))
            words_add(tracker->arena, injected, *variable);
}

/* Gives a fresh slot to the launch that waits for our lease. The slot of an unknown tool is left
 * alone, because that tool may keep files of its own there. */
static void renew_slot(Tracker *tracker, pid_t next)
{
    SCOPED_ARENA(scratch);

    AppStart *start = tracker->start;
    start->launches.pass_was_unfinished |= tracker->finish_path &&
                                           start->ending != ENDED_AT_STOP_POINT &&
                                           !tracker->finish_at_exit.inode;
    Pids left = app_family(&scratch, &tracker->run, &NO_APP_PROCESS);
    if (!tracker->tool->known || left.count > pids_contain(left, next))
        return;
    const char *folder =
        text_format(&scratch, "%s/pass-%u", tracker->tool->directory, start->launches.count);
    Error ignored; /* The verdict says that the pass had no fresh slot. */
    /* The kernel breaks the lease if we take too long. The launch has then seen the old slot. */
    start->launches.fresh_slots +=
        slot_renew(tracker->slot, folder, &ignored) && !is_running_app(tracker, next);
}

/* A pass can come and go before we have the lease again. `own` of the executions so far belong to
 * the launch that has just been found. */
static void count_missed_launches(Tracker *tracker, int own)
{
    int missed = tracker->unclaimed + (int)exec_count_take(&tracker->exec_count) - own;
    tracker->missed_launches += (unsigned)MAX(missed, 0);
    tracker->unclaimed = own - 1;
}

static bool release_waiter(Tracker *tracker)
{
    pid_t pid = exec_lease_waiter(&tracker->lease, tracker->run.ancestor);
    tracker->start->launches.program_never_opened = false;
    if (pid && tracker->app.pid)
        renew_slot(tracker, pid);
    if (pid) {
        count_missed_launches(tracker, 0);
        tracker_adopt(tracker, pid);
    }
    exec_lease_release(&tracker->lease);
    return pid;
}

static bool look_for_launch(Tracker *tracker)
{
    if (exec_lease_has_waiter(&tracker->lease))
        return release_waiter(tracker);
    /* The lease can be taken only while nobody has the program open, so nobody is running it. */
    if (exec_lease_take(&tracker->lease))
        return false;
    pid_t pid = find_app(tracker->run.ancestor, tracker->run.program, !tracker->app.pid);
    if (pid) {
        count_missed_launches(tracker, 1);
        tracker_adopt(tracker, pid);
    }
    return pid;
}

/* Gives true if the latest launch still runs. What executed the program before we saw that was the
 * launch itself or a process of its own, and not a later launch. */
static bool count_executions(Tracker *tracker)
{
    tracker->unclaimed += (int)exec_count_take(&tracker->exec_count);
    if (!tracker->running || !app_process_is_running(&tracker->app))
        return false;
    tracker->unclaimed = MIN(tracker->unclaimed, 0);
    return true;
}

bool tracker_update(Tracker *tracker)
{
    if (!count_executions(tracker) && tracker->running) {
        tracker->running = false;
        /* The lease is taken first, since the next launch may be close behind. */
        if (tracker->tool)
            exec_lease_take(&tracker->lease);
        tracker->start->app_gone_at = monotonic_seconds();
        tracker->finish_at_exit = finish_stamp(tracker);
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
    Launches *launches = &tracker->start->launches;
    count_missed_launches(tracker, 0);
    /* The judge has other evidence of a single launch that was missed. */
    if (tracker->missed_launches && launches->count + tracker->missed_launches > 1)
        launches->count += tracker->missed_launches;
    exec_count_end(&tracker->exec_count);
    exec_lease_release(&tracker->lease);
    close_launch(tracker);
}
