/* Judges how the app ended. No one sign is enough: the API turns crashes into exits, an exit status
 * keeps only 8 bits, and a debugger exits with status 0 whatever happened. */
#include "base/path.h"
#include "judge/assessment.h"
#include "judge/exit_codes.h"
#include "judge/wrapper.h"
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

/* The wrapper exits with this code when one of its children has failed. Other apps use the same
 * number for reasons of their own. */
static const char *code_text(const Assessment *assessment, long code)
{
    enum { EXIT_CHILD_FAILED = 195 };
    if (code == EXIT_CHILD_FAILED && ran_wrapper(assessment))
        return "195 (a child process failed)";
    return exit_code_text(assessment->arena, code);
}

static const char *exit_text(const Assessment *assessment, int status)
{
    return WIFEXITED(status) ? text_format(assessment->arena, "exited with status %s",
                                           code_text(assessment, WEXITSTATUS(status)))
                             : wait_status_text(assessment->arena, status);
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
                  quote_log(assessment));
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
                  "the app %s%s", exit_text(assessment, ended.status),
                  !ended.status               ? ""
                  : WIFSIGNALED(ended.status) ? quote_complaint(assessment)
                                              : quote_log(assessment));
}

static bool check_temporary_exit(Assessment *assessment)
{
    if (!path_exists(slot_file(assessment, TEMPORARY_EXIT_FILE)))
        return true;
    Words lines = slot_file_lines(assessment, TEMPORARY_EXIT_FILE);
    add_check(assessment, "finished", CAUSE_TEMPORARY_EXIT,
              "the app gave up for now and asked to be started again in %s s: %s%s",
              lines.count ? lines.items[0] : "?",
              lines.count > 1 ? lines.items[1] : "no reason given", quote_complaint(assessment));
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
    add_check(assessment, "finished", CAUSE_NO_FINISH_FILE,
              "the app ended without calling boinc_finish%s%s",
              restart_count(observation)
                  ? text_format(assessment->arena, ", %zu times over", observation->starts.count)
                  : "",
              quote_log(assessment));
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
                  code_text(assessment, code), lines.count > 1 ? ": " : "",
                  lines.count > 1 ? lines.items[1] : "", quote_log(assessment));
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
    if (!assessment->protocol->exits || (ended.known && WIFSIGNALED(ended.status)))
        check_exit_status(assessment, ended);
    else
        check_listed_exit(assessment, ended);
    check_crash(assessment, ended);
}

bool check_failure_before_limit(Assessment *assessment)
{
    const AppStart *start = assessment->start;
    Checks *checks = &assessment->verdict.checks;
    size_t first = checks->count;
    if (start->limit.phase == PHASE_TOOL && start->launches.count && !start->stop.asked_to_quit &&
        !start->app_signalled) {
        check_initialised(assessment);
        check_end(assessment);
        check_outputs(assessment);
    } else if (has_crashed_while_running(assessment)) {
        check_crash(assessment, (Exit){0});
    } else if (start->limit.phase == PHASE_EXIT && assessment->log.finish_code) {
        check_finish(assessment, (Exit){0});
    }
    while (first < checks->count && checks->items[first].result != CHECK_FAILED)
        first++;
    return first < checks->count;
}
