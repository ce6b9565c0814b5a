/* Did the app run at all, in its slot, and did it take up with BOINC? */
#include "base/path.h"
#include "judge/exit_codes.h"
#include "judge/hearing.h"
#include "task/slot_files.h"

static const char *tool_account(const Hearing *hearing)
{
    Arena *arena = hearing->arena;
    Exit ended = hearing->observation->tool_exit;
    const char *said = hearing->tool_log.telling_line;
    return text_format(arena, "%s %s%s%s", hearing->tool ? hearing->tool->name : "it",
                       ended.known ? wait_status_text(arena, ended.status) : "ended",
                       *said ? " after printing: " : "", said);
}

static bool check_traces(Hearing *hearing)
{
    bool traces = hearing->log.bytes ||
                  path_exists(slot_path(hearing->arena, hearing->slot, FINISH_FILE)) ||
                  path_exists(slot_path(hearing->arena, hearing->slot, LOCK_FILE));
    if (slot_is_locked(hearing->slot->directory))
        add_check(hearing, "app-started", CAUSE_STILL_RUNNING,
                  "the app is still running in this slot");
    else if (traces)
        add_check(hearing, "app-started", CAUSE_OK, "the slot shows that it ran");
    else if (hearing->observation->mode == MODE_PLAIN)
        add_unknown_check(hearing, "app-started", true,
                          "a plain program leaves no sign that it ran");
    else
        add_check(hearing, "app-started", CAUSE_APP_NOT_STARTED,
                  "nothing shows that the app ran in %s", hearing->slot->directory);
    return traces || hearing->observation->mode == MODE_PLAIN;
}

bool check_started(Hearing *hearing)
{
    const Observation *observation = hearing->observation;
    if (observation->ending == ENDED_UNWATCHED)
        return check_traces(hearing);
    bool left_traces = observation->attached || hearing->log.bytes;
    if (observation->launches)
        add_check(hearing, "app-started", CAUSE_OK, "its process was seen");
    else if (!observation->program_never_opened && observation->tool_exit.status == 0 &&
             (left_traces || observation->mode == MODE_PLAIN))
        add_unknown_check(hearing, "app-started", true,
                          "the app's own process was never seen, so it is not known that it ran");
    else
        add_check(hearing, "app-started", CAUSE_APP_NOT_STARTED,
                  "the tool never started the app: %s", tool_account(hearing));
    if (observation->startup_obstacle)
        add_check(hearing, "libraries", CAUSE_EXIT_STATUS, "the app cannot start: %s",
                  observation->startup_obstacle);
    /* One that found its slot and went elsewhere before we saw it did so by itself. */
    if (observation->app_directory && !left_traces)
        add_check(hearing, "directory", CAUSE_WRONG_DIRECTORY,
                  "the tool ran the app in %s and not in its slot, so it cannot find its files; "
                  "point the tool's working directory at {slot}",
                  observation->app_directory);
    return observation->launches;
}

static void check_stderr(Hearing *hearing)
{
    if (!hearing->log.readable)
        add_unknown_check(hearing, "stderr-written", true, "stderr.txt cannot be read");
    else if (hearing->log.bytes)
        add_check(hearing, "stderr-written", CAUSE_OK, "the app wrote %lld bytes to stderr.txt",
                  (long long)hearing->log.bytes);
    else if (hearing->observation->ending !=
             ENDED_AT_STOP_POINT) /* some are silent until the end */
        add_check(hearing, "stderr-written", CAUSE_NO_STDERR,
                  "the app wrote nothing to stderr.txt");
}

void check_initialised(Hearing *hearing)
{
    const Observation *observation = hearing->observation;
    if (observation->mode == MODE_PLAIN)
        return;
    check_stderr(hearing);
    if (hearing->log.timer_failed)
        add_check(hearing, "boinc-init", CAUSE_INIT_FAILED, TIMER_FAILURE);
    if (observation->mode != MODE_CLIENT)
        return;
    if (observation->attached)
        add_check(hearing, "attached", CAUSE_OK, "the app attached to shared memory");
    else
        add_check(hearing, "attached", CAUSE_NOT_ATTACHED,
                  "the app never attached to shared memory%s; --standalone does without",
                  hearing->log.standalone ? " and ran in standalone mode" : "");
}
