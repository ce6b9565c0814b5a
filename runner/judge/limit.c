/* Was the run cut short, and why? */
#include "base/clock.h"
#include "base/path.h"
#include "judge/hearing.h"
#include "task/slot_files.h"

static const char *startup_story(const Hearing *hearing)
{
    Arena *arena = hearing->arena;
    const char *directory = hearing->observation->app_directory;
    const char *because =
        directory ? text_format(arena, ": it runs in %s, not in its slot", directory)
        : hearing->log.timer_failed ? ": " TIMER_FAILURE
        : hearing->log.waits_for_lock
            ? ": it waits for the slot's lock, which another process holds"
        : hearing->log.standalone ? " with the client: it fell back to standalone mode"
        : hearing->log.bytes      ? ""
        : path_exists(slot_path(arena, hearing->slot, STDERR_FILE))
            ? " and wrote nothing to stderr.txt"
            : " and stderr.txt was never created";
    return text_format(arena, "the app never initialised BOINC%s", because);
}

static const char *running_story(const Hearing *hearing)
{
    Arena *arena = hearing->arena;
    const Observation *observation = hearing->observation;
    const char *where = observation->fraction_done > 0
                            ? text_format(arena, " at %.1f %%", 100 * observation->fraction_done)
                            : "";
    if (observation->ending == ENDED_AT_TIMEOUT && observation->quiet_for < SLOW_NOT_STUCK_SECONDS)
        return text_format(arena, "the app was still running%s", where);
    return text_format(arena, "the app made no progress for %s%s",
                       duration_text(arena, observation->quiet_for), where);
}

static void check_hang(Hearing *hearing, Cause cause)
{
    const Observation *observation = hearing->observation;
    const char *const moments[] = {"at launch", "at start-up", "while running", "at exit",
                                   "in the tool"};
    const char *const stories[] = {
        [PHASE_LAUNCH] = "the tool never started the app",
        [PHASE_STARTUP] = startup_story(hearing),
        [PHASE_RUNNING] = running_story(hearing),
        [PHASE_EXIT] = "the app called boinc_finish but never exited",
        [PHASE_TOOL] = "the app is gone but the tool never exited",
    };
    add_check(hearing, "in-time", cause, "%s %s, after %s: %s",
              cause == CAUSE_HANG ? "hang" : "time-out", moments[observation->phase],
              duration_text(hearing->arena, observation->limit_reached_at),
              stories[observation->phase]);
}

static void warn_of_time_bound(Hearing *hearing)
{
    const Task *task = hearing->slot->task;
    double flops = task->version.usage.flops;
    double bound = flops > 0 ? task->workunit.fpops_bound / flops : 0;
    if (bound > 0 && bound < 120) /* the client distrusts so short a bound */
        bound = 12 * 3600;
    if (!hearing->tool && bound > 0 && hearing->observation->counted > bound)
        add_warning(hearing,
                    "the client would have aborted this task after %s, for its rsc_fpops_bound",
                    duration_text(hearing->arena, bound));
}

void check_limits(Hearing *hearing)
{
    const Observation *observation = hearing->observation;
    if (observation->ending == ENDED_AT_HANG || observation->ending == ENDED_AT_TIMEOUT)
        check_hang(hearing, observation->ending == ENDED_AT_HANG ? CAUSE_HANG : CAUSE_TIMEOUT);
    else if (observation->ending == ENDED_BY_INTERRUPT)
        add_check(hearing, "in-time", CAUSE_INTERRUPTED, "the run was interrupted after %s",
                  duration_text(hearing->arena, observation->limit_reached_at));
    else if (observation->ending == ENDED_AT_STOP_POINT && observation->advances)
        add_check(hearing, "progress", CAUSE_OK, "the app made progress");
    else if (observation->ending == ENDED_AT_STOP_POINT)
        add_check(hearing, "progress", CAUSE_NO_PROGRESS,
                  "the app had shown no progress when --stop-after ended it");
    if (observation->ending == ENDED_AT_STOP_POINT && observation->attached &&
        observation->app_signalled)
        add_warning(hearing, "the app did not obey the request to quit, and had to be signalled");
    warn_of_time_bound(hearing);
}
