/* Judges how the app ended. No one sign is enough: the API turns crashes into exits, an exit status
 * keeps only 8 bits, and a debugger exits with status 0 whatever happened. */
#include "base/path.h"
#include "judge/assessment.h"
#include "judge/exit_codes.h"
#include "task/slot_files.h"

/* Gives the status that the kernel told us. Failing that, it gives the status of a tool which is
 * known to pass the app's status on. */
static Exit app_exit(const Assessment *assessment)
{
    const AppStart *start = assessment->start;
    const KnownTool *known = assessment->tool ? assessment->tool->known : NULL;
    if (start->app_exit.known || !known || start->launches.count != 1)
        return start->app_exit;
    if (assessment->tool->relays_status && !start->tool_signalled)
        return start->tool_exit;
    return (Exit){assessment->tool_log.clean_exit, 0};
}

static const char *slot_file(const Assessment *assessment, const char *name)
{
    return slot_path(assessment->arena, assessment->slot, name);
}

static Words slot_file_lines(const Assessment *assessment, const char *name)
{
    return text_split(assessment->arena,
                      file_head(assessment->arena, slot_file(assessment, name), 1024), "\r\n");
}

/* Under a tool, what the app says before it opens stderr.txt is in the tool's log. */
static const char *log_quote(const Assessment *assessment)
{
    const AppLog *log = &assessment->log;
    const char *line = log->errors.first;
    if (!line && !log->finish_logged)
        line = log->bytes ? log->last_line : assessment->tool_log.reason_line;
    return is_empty(line) ? "" : text_format(assessment->arena, "; the log says: %s", line);
}

static const char *crash_sign(const Assessment *assessment, Exit ended)
{
    Arena *arena = assessment->arena;
    if (assessment->start->runtime_end.crash)
        return assessment->start->runtime_end.crash;
    if (assessment->log.crash_line)
        return text_format(arena, "stderr.txt says \"%s\"", assessment->log.crash_line);
    /* A tool reports the crashes of child processes too, which an app may well survive. Its word
     * therefore does not count if the app exited with status 0. */
    if (assessment->tool_log.crash_line && (!ended.known || ended.status != 0))
        return text_format(arena, "%s says \"%s\"", assessment->tool->name,
                           assessment->tool_log.crash_line);
    bool crashed =
        WIFSIGNALED(ended.status)
            ? is_crash_signal(WTERMSIG(ended.status))
            : ended.status && WEXITSTATUS(ended.status) == assessment->protocol->crash_status;
    return ended.known && crashed
               ? text_format(arena, "it %s", wait_status_text(arena, ended.status))
               : NULL;
}

static void check_crash(Assessment *assessment, Exit ended)
{
    const char *sign = crash_sign(assessment, ended);
    bool after_finish = assessment->log.crash_line
                            ? assessment->log.crashed_after_finish
                            : path_exists(slot_file(assessment, FINISH_FILE));
    if (!sign)
        add_check(assessment, "no-crash", CAUSE_OK, "no sign of a crash");
    else if (after_finish)
        add_check(
            assessment, "no-crash", CAUSE_CRASH_AT_EXIT,
            "the app crashed after boinc_finish, in the exit handlers where profilers flush: %s",
            sign);
    else
        add_check(assessment, "no-crash", CAUSE_CRASH, "the app crashed: %s", sign);
}

static void check_exit_status(Assessment *assessment, Exit ended)
{
    const AppStart *start = assessment->start;
    if (start->app_signalled)
        return;
    const RuntimeEnd *whole = &start->runtime_end;
    if (whole->code && !WIFSIGNALED(ended.status))
        add_check(assessment, "exit-status", CAUSE_EXIT_STATUS, "the app exited with status %s%s",
                  whole->code_text ? whole->code_text
                                   : exit_code_text(assessment->arena, (int32_t)whole->code),
                  log_quote(assessment));
    else if (!ended.known)
        add_unknown_check(
            assessment, "exit-status", !assessment->protocol->finish_file,
            start->ending == ENDED_UNWATCHED
                ? "the app's exit status is not known, since nobody watched it"
                : "the app's exit status is not known: this tool does not pass it on, "
                  "and Linux before 6.15 tells it only to the parent");
    else
        add_check(assessment, "exit-status",
                  ended.status == 0           ? CAUSE_OK
                  : WIFSIGNALED(ended.status) ? CAUSE_KILLED
                                              : CAUSE_EXIT_STATUS,
                  "the app %s%s", wait_status_text(assessment->arena, ended.status),
                  ended.status ? log_quote(assessment) : "");
}

static bool check_temporary_exit(Assessment *assessment)
{
    if (!path_exists(slot_file(assessment, TEMPORARY_EXIT_FILE)))
        return true;
    Words lines = slot_file_lines(assessment, TEMPORARY_EXIT_FILE);
    add_check(assessment, "finished", CAUSE_TEMPORARY_EXIT,
              "the app gave up for now and asked to be started again in %s s: %s",
              lines.count ? lines.items[0] : "?",
              lines.count > 1 ? lines.items[1] : "no reason given");
    return false;
}

/* The API removes its lock file when it finishes. A lock that is newer than the finish file is
 * therefore that of a later run, which did not finish. */
static bool finish_is_current(const Assessment *assessment)
{
    FileStamp finish = file_stamp(slot_file(assessment, FINISH_FILE));
    return finish.inode &&
           file_stamp(slot_file(assessment, LOCK_FILE)).modified_ns <= finish.modified_ns;
}

static void check_missing_finish(Assessment *assessment)
{
    const Observation *observation = assessment->observation;
    const AppStart *start = assessment->start;
    if (start->ending == ENDED_AT_STOP_POINT)
        return;
    bool has_no_api = protocol_has_messages(assessment->protocol) && !start->attached;
    add_check(assessment, "finished", CAUSE_NO_FINISH_FILE,
              "the app ended without calling boinc_finish%s%s%s",
              restart_count(observation)
                  ? text_format(assessment->arena, ", %zu times over", observation->starts.count)
                  : "",
              has_no_api ? " (a program with no BOINC API needs --plain)" : "",
              log_quote(assessment));
}

static void check_finish(Assessment *assessment, Exit ended)
{
    if (!assessment->protocol->finish_file || !check_temporary_exit(assessment))
        return;
    Words lines = slot_file_lines(assessment, FINISH_FILE);
    long code = 0;
    bool stated = lines.count && parse_integer(text_trim(assessment->arena, lines.items[0]), &code);
    if (!code)
        code = assessment->log.finish_code;
    if (code)
        add_check(assessment, "finished", CAUSE_FINISH_CODE, "the app finished with code %s%s%s%s",
                  exit_code_text(assessment->arena, code), lines.count > 1 ? ": " : "",
                  lines.count > 1 ? lines.items[1] : "", log_quote(assessment));
    else if (!finish_is_current(assessment))
        check_missing_finish(assessment);
    /* Before 2014 the API left the file empty, so the exit status has to give the code. */
    else if (stated || (!lines.count && ended.known))
        add_check(assessment, "finished", CAUSE_OK, "the app called boinc_finish%s",
                  stated ? "(0)" : "");
    else
        add_unknown_check(assessment, "finished", true,
                          "the app called boinc_finish, but its code is not known");
}

void check_end(Assessment *assessment)
{
    Exit ended = app_exit(assessment);
    check_finish(assessment, ended);
    check_exit_status(assessment, ended);
    check_crash(assessment, ended);
}
