#include "watch/crash_watch.h"

#include "base/lines.h"
#include "task/profile.h"

#include <math.h>

enum { TAIL_BYTES = 16 << 10, MOST_FRUITLESS_STACKS = 2 };

/* The API sleeps for 2 s if a handler calls boinc_finish. */
static const double first_look = 3, longest_pause = 10;

KnownLines known_lines(Arena *arena, const Task *task)
{
    KnownLines known = {.harmless = text_split(arena, task->layout->routine_lines, "|")};
    if (task->profile) {
        words_extend(arena, &known.harmless, task->profile->harmless_lines);
        known.crash = task->profile->crash_lines;
    }
    return known;
}

Reason latest_reason(Arena *arena, const Slot *slot, const WorkDone *work)
{
    off_t start = slot_stderr_offset(slot);
    return reason_in_log(arena, slot->log_path,
                         work->log_left_behind > start ? work->log_left_behind : start,
                         known_lines(arena, slot->task));
}

bool log_reports_crash(const Slot *slot)
{
    SCOPED_ARENA(scratch);
    const char *path = slot->log_path;
    off_t tail = file_tail_offset(path, TAIL_BYTES), start = slot_stderr_offset(slot);
    SCOPED_LINES(lines, path, tail > start ? tail : start);
    KnownLines known = known_lines(&scratch, slot->task);
    FOR_EACH_LINE (line, lines)
        if (is_crash_line(line, known))
            return true;
    return false;
}

static pid_t thread_in_handler(const Tracker *tracker, pid_t cleared)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (pid, app_family(&scratch, &tracker->run, &tracker->app))
        FOR_EACH (thread, process_threads(&scratch, *pid))
            if (*thread != cleared && handled_crash_signal(*pid, *thread))
                return *thread;
    return 0;
}

/* A crash in the log may have been that of a child, which the app has survived. */
static bool stack_shows_crash(const Tracker *tracker, bool is_logged)
{
    SCOPED_ARENA(scratch);
    SnapshotRequest request = {
        .ancestor = tracker->run.ancestor, .app = tracker->app.pid, .may_disturb = !tracker->tool};
    Diagnosis diagnosis = diagnose(&scratch, &request, (Words){0});
    FOR_EACH (process, diagnosis.snapshot.processes)
        FOR_EACH (thread, process->threads)
            if (is_logged && process->of_app && interrupted_frames(thread).count)
                return true;
    return diagnosis.crash.signal_number;
}

bool is_stuck_after_crash(CrashWatch *watch, const Progress *progress)
{
    const Tracker *tracker = progress->tracker;
    if (watch->quiet_since != progress->last_progress_at) {
        watch->quiet_since = progress->last_progress_at;
        watch->next_look = 0;
        watch->suspect = 0;
    }
    double quiet = progress->observation->time.active - watch->quiet_since;
    if (!tracker->running || quiet < fmax(watch->next_look, first_look))
        return false;
    pid_t earlier = watch->suspect;
    watch->suspect = thread_in_handler(tracker, watch->cleared);
    watch->next_look = quiet + (watch->suspect ? 1 : fmin(quiet / 2, longest_pause));
    if (log_reports_crash(tracker->slot) &&
        (watch->suspect ||
         (watch->fruitless_stacks++ < MOST_FRUITLESS_STACKS && stack_shows_crash(tracker, true))))
        return true;
    /* A handler that printed nothing must be seen twice, since some programs handle such signals
     * as a matter of routine. */
    if (!watch->suspect || watch->suspect != earlier)
        return false;
    watch->cleared = watch->suspect;
    return stack_shows_crash(tracker, false);
}
