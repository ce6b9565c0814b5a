/* Judges a run that we cut short, and says why we did. */
#include "base/clock.h"
#include "base/path.h"
#include "judge/assessment.h"
#include "judge/payload.h"
#include "task/slot_files.h"

static const char *startup_detail(const Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const char *directory = assessment->start->launches.directory;
    const char *because =
        directory ? text_format(arena, ": it runs in %s, not in its slot", directory)
        : assessment->log.timer_failed ? ": " TIMER_FAILURE
        : assessment->log.waits_for_lock
            ? ": it waits for the slot's lock, which another process holds"
        : assessment->log.standalone ? " with the client: it fell back to standalone mode"
        : assessment->log.bytes      ? ""
        : path_exists(slot_path(arena, assessment->slot, STDERR_FILE))
            ? " and wrote nothing to stderr.txt"
            : " and stderr.txt was never created";
    return text_format(arena, "the app never initialised BOINC%s", because);
}

const char *circles_text(const Assessment *assessment)
{
    const Circles *circles = &assessment->observation->work.circles;
    if (circles->fraction_circles)
        return text_format(assessment->arena,
                           "; it goes in circles: its fraction done fell back %u times and got no "
                           "higher",
                           circles->falls);
    if (circles->output_regrows)
        return "; it goes in circles: an output is cut back and written again, and gets no longer";
    if (circles->fraction_is_invalid)
        return "; its fraction done is not a number from 0 to 1";
    return circles->falls
               ? text_format(assessment->arena, "; its fraction done fell back %u time%s",
                             circles->falls, plural(circles->falls))
               : "";
}

static const char *running_detail(const Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const Observation *observation = assessment->observation;
    const AppStart *start = assessment->start;
    const char *where =
        observation->work.fraction_done > 0
            ? text_format(arena, " at %.1f %%", 100 * observation->work.fraction_done)
            : "";
    if (start->ending == ENDED_AT_TIMEOUT && start->limit.quiet_for < SLOW_NOT_STUCK_SECONDS)
        return text_format(arena, "the app was still running%s%s", where, circles_text(assessment));
    return text_format(arena, "the app %smade no progress for %s%s%s",
                       start->stop.asked_to_quit ? "did not quit when it was asked to, and " : "",
                       duration_text(arena, start->limit.quiet_for), where,
                       circles_text(assessment));
}

/* The app is not to blame for what a tool does inside it, or for a tool that holds it. */
static const char *exit_detail(const Assessment *assessment)
{
    const Diagnosis *diagnosis = assessment->start->limit.diagnosis;
    if (assessment->tool && diagnosis &&
        (diagnosis->loaded_by || (diagnosis->thread && diagnosis->thread->state == 't')))
        return text_format(assessment->arena,
                           "the app called boinc_finish, but %s kept it from exiting, so the tool "
                           "is at fault",
                           assessment->tool->name);
    return "the app called boinc_finish but never exited";
}

static const char *tool_detail(const Assessment *assessment, Cause cause)
{
    bool is_known = true;
    FOR_EACH (check, assessment->verdict.checks)
        is_known &= check->cause == CAUSE_OK;
    if (assessment->start->limit.app_left_processes)
        return "the app is gone, but it left a process running, and the tool never exited";
    if (!assessment->tool || !is_known)
        return "the app is gone but the tool never exited";
    return text_format(assessment->arena, "the app ended well, but %s %s", assessment->tool->name,
                       cause == CAUSE_HANG ? "never exited, so the tool is at fault"
                                           : "had not exited yet");
}

static const char *hang_detail(const Assessment *assessment, Cause cause)
{
    const LimitFacts *limit = &assessment->start->limit;
    const char *of_wrapper = payload_limit_detail(assessment);
    if (of_wrapper)
        return of_wrapper;
    if (limit->phase == PHASE_LAUNCH)
        return "the tool never started the app";
    if (limit->phase == PHASE_EXIT)
        return exit_detail(assessment);
    if (limit->phase == PHASE_TOOL)
        return tool_detail(assessment, cause);
    /* A complaint explains nothing if the app has got on since. */
    bool is_busy = limit->diagnosis && limit->diagnosis->kind != STUCK_BLOCKED;
    bool went_on = (is_busy && assessment->reason.later_lines) ||
                   (cause == CAUSE_TIMEOUT && assessment->observation->work.advances &&
                    limit->quiet_for < SLOW_NOT_STUCK_SECONDS);
    return text_format(
        assessment->arena, "%s%s",
        (limit->phase == PHASE_STARTUP ? startup_detail : running_detail)(assessment),
        went_on ? "" : quote_complaint(assessment));
}

static void check_hang(Assessment *assessment, Cause cause)
{
    static const char *const moments[] = {"at launch", "at start-up", "while running", "at exit",
                                          "in the tool"};
    const LimitFacts *limit = &assessment->start->limit;
    if (check_failure_before_limit(assessment)) {
        /* Some handlers only sleep for a few seconds before they exit. */
        const ThreadSnapshot *thread = limit->diagnosis->thread;
        bool sleeps = thread && matches_any("*nanosleep", thread->system_call);
        words_format(assessment->arena,
                     sleeps ? &assessment->verdict.notes : &assessment->verdict.warnings,
                     "after that, the %s did not exit and had to be ended. %s",
                     limit->phase == PHASE_TOOL ? "tool" : "app",
                     diagnosis_sentence(assessment->arena, limit->diagnosis));
        return;
    }
    /* Where a thread happens to be says nothing about a loop of calls that fail, and where a
     * container's wrapper waits says nothing about its engine. */
    const GpuFacts *gpu = assessment->observation->gpu;
    bool says_nothing =
        (gpu && gpu->trace && gpu->trace->flood) || payload_limit_detail(assessment);
    assessment->verdict.stuck = says_nothing ? NULL : limit->diagnosis;
    add_check(assessment, "in-time", cause, "%s %s, after %s: %s",
              cause == CAUSE_HANG ? "hang" : "time-out", moments[limit->phase],
              duration_text(assessment->arena, limit->reached_at), hang_detail(assessment, cause));
}

void check_limits(Assessment *assessment)
{
    const AppStart *start = assessment->start;
    if (start->ending == ENDED_AT_HANG || start->ending == ENDED_AT_TIMEOUT)
        check_hang(assessment, start->ending == ENDED_AT_HANG ? CAUSE_HANG : CAUSE_TIMEOUT);
    else if (start->ending == ENDED_BY_INTERRUPT)
        add_check(assessment, "in-time", CAUSE_INTERRUPTED, "the run was interrupted after %s",
                  duration_text(assessment->arena, start->limit.reached_at));
    else if (start->ending == ENDED_AT_STOP_POINT)
        check_stop_point(assessment);
    else if (start->stop.asked_to_quit)
        add_warning(assessment,
                    "the app called boinc_finish after --stop-after had asked it to quit, "
                    "so its result may hold only a part of the work");
}
