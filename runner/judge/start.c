/* Checks that the app ran at all, that it ran in its slot, and that it initialised BOINC. */
#include "base/path.h"
#include "judge/assessment.h"
#include "judge/exit_codes.h"
#include "task/slot_files.h"

static const char *tool_end_text(const Assessment *assessment)
{
    Arena *arena = assessment->arena;
    Exit ended = assessment->start->tool_exit;
    const char *said = assessment->tool_log.reason_line;
    return text_format(arena, "%s %s%s%s", assessment->tool ? assessment->tool->name : "it",
                       ended.known ? wait_status_text(arena, ended.status) : "ended",
                       *said ? " after printing: " : "", said);
}

static bool check_slot_was_used(Assessment *assessment)
{
    bool traces = assessment->log.bytes ||
                  path_exists(slot_path(assessment->arena, assessment->slot, FINISH_FILE)) ||
                  path_exists(slot_path(assessment->arena, assessment->slot, LOCK_FILE));
    if (file_is_locked(slot_path(assessment->arena, assessment->slot, LOCK_FILE)))
        add_check(assessment, "app-started", CAUSE_STILL_RUNNING,
                  "the app is still running in this slot");
    else if (traces)
        add_check(assessment, "app-started", CAUSE_OK, "the slot shows that it ran");
    else if (!assessment->protocol->finish_file && !assessment->protocol->exits)
        add_unknown_check(assessment, "app-started", true,
                          "a plain program leaves no sign that it ran");
    else
        add_check(assessment, "app-started", CAUSE_APP_NOT_STARTED,
                  "nothing shows that the app ran in %s", assessment->slot->directory);
    return traces || (!assessment->protocol->finish_file && !assessment->protocol->exits);
}

bool check_started(Assessment *assessment)
{
    const Observation *observation = assessment->observation;
    const AppStart *start = assessment->start;
    if (start->ending == ENDED_UNWATCHED)
        return check_slot_was_used(assessment);
    bool has_used_slot = start->attached || assessment->log.bytes;
    if (start->launches.count)
        add_check(assessment, "app-started", CAUSE_OK, "its process was seen");
    else if (!start->launches.program_never_opened &&
             (!start->tool_exit.status ||
              is_good_exit(assessment->protocol, start->tool_exit.status)) &&
             (has_used_slot || !assessment->protocol->writes_stderr_file))
        add_unknown_check(assessment, "app-started", true,
                          "the app's own process was never seen, so it is not known that it ran");
    else
        add_check(assessment, "app-started", CAUSE_APP_NOT_STARTED,
                  "the tool never started the app: %s", tool_end_text(assessment));
    if (observation->later.startup_obstacle)
        add_check(assessment, "libraries", CAUSE_EXIT_STATUS, "the app cannot start: %s",
                  observation->later.startup_obstacle);
    /* If the app has used its slot, the tool started it there, and it changed its directory by
     * itself. */
    if (start->launches.directory && !has_used_slot)
        add_check(assessment, "directory", CAUSE_WRONG_DIRECTORY,
                  "the tool ran the app in %s and not in its slot, so it cannot find its files; "
                  "point the tool's working directory at {slot}",
                  start->launches.directory);
    return start->launches.count;
}

static void check_stderr(Assessment *assessment)
{
    if (!assessment->log.readable)
        add_unknown_check(assessment, "stderr-written", true, "stderr.txt cannot be read");
    else if (assessment->log.bytes)
        add_check(assessment, "stderr-written", CAUSE_OK, "the app wrote %lld bytes to stderr.txt",
                  (long long)assessment->log.bytes);
    /* Some apps write nothing until their end, which a stopped run does not reach. */
    else if (assessment->start->ending != ENDED_AT_STOP_POINT)
        add_check(assessment, "stderr-written", CAUSE_NO_STDERR,
                  "the app wrote nothing to stderr.txt");
}

void check_initialised(Assessment *assessment)
{
    if (!assessment->protocol->writes_stderr_file)
        return;
    check_stderr(assessment);
    if (assessment->log.timer_failed)
        add_check(assessment, "boinc-init", CAUSE_INIT_FAILED, TIMER_FAILURE);
    if (!protocol_has_messages(assessment->protocol))
        return;
    if (assessment->start->attached)
        add_check(assessment, "attached", CAUSE_OK, "the app attached to shared memory");
    /* The API sends its first message after a second, so a shorter run shows nothing. */
    else if (assessment->start->ending == ENDED_BY_ITSELF && !assessment->log.standalone &&
             !protocol_has_finished(assessment->protocol, assessment->slot))
        add_unknown_check(assessment, "attached", true, "the app ended before it sent a message");
    else
        add_check(assessment, "attached", CAUSE_NOT_ATTACHED,
                  "the app never attached to shared memory%s",
                  assessment->log.standalone ? " and ran in standalone mode" : "");
}
