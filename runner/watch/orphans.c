#include "watch/orphans.h"

#include "base/file.h"
#include "inspect/idle.h"

#include <math.h>
#include <stdio.h>

static const double busy_seconds = 3, idle_seconds = 0.5;
/* A tool's helpers may stay for the first time without writing anything. The app's children may be
 * the ones that write to the tool's log, so while any of them is there, the second time ends the
 * wait. */
static const double tool_idle_seconds = 2, tool_total_seconds = 10;

bool only_orphans_left(const Watch *watch)
{
    return watch->events.launched_is_gone && !watch->events.tracker.running;
}

static const char *name_of(Arena *arena, pid_t pid)
{
    ProcessStatus status;
    return process_status(pid, 0, &status) ? text_copy(arena, status.name) : "one that has gone";
}

/* A `sleep` may have inherited an open output, but it never writes to it. */
static bool only_sleeps(const char *name)
{
    return text_equal(name, "sleep");
}

static Pids left_by_app(Arena *arena, const Watch *watch)
{
    const Events *events = &watch->events;
    Pids family = app_family(arena, &events->tracker.run, &NO_APP_PROCESS);
    Pids left = {0};
    FOR_EACH (pid, family)
        if (!matches_any(events->tracker.runtime->services, name_of(arena, *pid)))
            *LIST_ADD(arena, &left) = *pid;
    return left;
}

/* Gives the name of an orphan that could still do something, or NULL. A `sleep` matters only if
 * another process may be waiting for it to end. */
static const char *find_busy(Arena *arena, const Watch *watch, Pids left)
{
    const char *other = NULL;
    bool any_timed = false;
    FOR_EACH (pid, left) {
        const char *name = name_of(arena, *pid);
        bool is_idle = !watch->events.tracker.runtime->hides_timers && process_is_idle(*pid);
        any_timed |= !is_idle;
        if (!only_sleeps(name) && (!other || !is_idle))
            other = name;
    }
    /* The guardian still has a child, yet we found none. That happens with a process that keeps
     * forking and exiting. */
    if (!left.count && !process_descendants(arena, watch->events.guardian.pid).count)
        return "one that keeps forking";
    return any_timed ? other : NULL;
}

static const TaskFile *output_open_in(const Watch *watch, pid_t pid)
{
    SCOPED_ARENA(scratch);
    const Slot *slot = watch->request->slot;
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT &&
            process_can_write(pid, slot_output_path(&scratch, slot, file)))
            return file;
    return NULL;
}

static bool has_report_open(const Watch *watch, pid_t pid)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (report, watch->request->tool->reports) {
        FOR_EACH (path, fresh_report_files(&scratch, report))
            if (process_can_write(pid, *path))
                return true;
    }
    return false;
}

/* The sum changes with any write to an output. */
static uint64_t sum_of_output_stamps(const Slot *slot)
{
    SCOPED_ARENA(scratch);
    uint64_t sum = 0;
    FOR_EACH (file, slot->task->files) {
        if (file->role != ROLE_OUTPUT)
            continue;
        FileStamp stamp = file_stamp(slot_output_path(&scratch, slot, file));
        sum += (uint64_t)stamp.size + (uint64_t)stamp.modified_ns;
    }
    return sum;
}

bool orphan_wait_is_over(Watch *watch)
{
    SCOPED_ARENA(scratch);
    const Observation *observation = watch->observation;
    if (!isfinite(watch->launched_gone_at)) {
        watch->launched_gone_at = observation->time.active;
        watch->outputs_at_exit = sum_of_output_stamps(watch->request->slot);
    }
    /* The engine's processes have nothing to finish, and the judge knows if the container ran on.
     */
    if (observation->payload)
        return true;
    double waited = observation->time.active - watch->launched_gone_at;
    Pids left = left_by_app(&scratch, watch);
    const char *busy = find_busy(&scratch, watch, left);
    snprintf(watch->busy_orphan, sizeof watch->busy_orphan, "%s", busy ? busy : "");
    double tool_idle = fmin(waited, observation->time.active - watch->progress.tool_wrote_at);
    if (watch->request->tool && tool_idle < tool_idle_seconds &&
        (!left.count || waited < tool_total_seconds))
        return false;
    /* A run that was stopped early has no result to wait for. However, a wrapper kills its child as
     * it quits, and does not wait until that has gone. */
    if (watch->start->ending == ENDED_AT_STOP_POINT)
        return waited >= idle_seconds;
    return waited >= (busy ? busy_seconds : left.count ? idle_seconds : 0);
}

void record_orphans(Watch *watch)
{
    Arena *arena = watch->arena;
    Observation *observation = watch->observation;
    Orphans *orphans = &observation->orphans;
    if (observation->payload)
        return;
    Pids all = process_descendants(arena, watch->events.guardian.pid),
         left = left_by_app(arena, watch);
    if (*watch->busy_orphan)
        orphans->busy = text_copy(arena, watch->busy_orphan);
    FOR_EACH (pid, all) {
        const TaskFile *output = output_open_in(watch, *pid);
        if (output && !only_sleeps(name_of(arena, *pid))) {
            orphans->writer = name_of(arena, *pid);
            orphans->output = logical_name(output);
        }
        /* The app's children inherit the log of a tool that runs inside them, so their having it
         * open does not show that the tool was cut short. */
        if (watch->request->tool && !pids_contain(left, *pid))
            watch->start->tool_killed |= has_report_open(watch, *pid);
    }
    size_t count = watch->events.tracker.runtime->services ? left.count : all.count;
    if (count)
        words_format(arena, &observation->warnings,
                     "%zu process%s outlived the %s and had to be killed", count,
                     count == 1 ? "" : "es", watch->request->tool ? "tool" : "app");
}

void record_late_writes(Watch *watch)
{
    if (isfinite(watch->launched_gone_at))
        watch->observation->orphans.wrote_late |=
            watch->outputs_at_exit != sum_of_output_stamps(watch->request->slot);
}
