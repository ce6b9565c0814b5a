/* Checks that the app was still working when --stop-after ended it, and that it quit when asked. */
#include "base/clock.h"
#include "judge/assessment.h"
#include "judge/exit_codes.h"
#include "judge/sporadic.h"

#include <signal.h>
#include <sys/wait.h>

static void check_progress(Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const Observation *observation = assessment->observation;
    const StopFacts *stop = &assessment->start->stop;
    const Circles *circles = &observation->work.circles;
    const char *where =
        observation->work.fraction_done > 0
            ? text_format(arena, " at %.1f %%", 100 * observation->work.fraction_done)
            : "";
    /* An app that waits or retries after a complaint may have written nothing but that. */
    bool only_waits = stop->only_wrote && ends_in_waiting(assessment->reason);
    bool may_be_silent = stop->was_busy || stop->quiet_for < assessment->protocol->usual_silence;
    if (stop->sign_of_work && !only_waits)
        add_check(assessment, "progress", CAUSE_OK, "the app reported no progress, but %s",
                  stop->sign_of_work);
    else if ((stop->was_advancing && !stop->sign_of_work) ||
             (stop->was_abandoned && observation->work.advances))
        add_check(assessment, "progress", CAUSE_OK, "the app made progress");
    else if (!observation->work.advances && may_be_silent && !*circles_text(assessment))
        add_unknown_check(
            assessment, "progress", true,
            "the app was %s when --stop-after ended it, but had shown no progress "
            "in %s, so it may be stuck or only silent; a later stop point can tell%s%s%s",
            stop->was_busy ? "busy" : "running", duration_text(arena, stop->quiet_for),
            quote_complaint(assessment), stop->stuck_at ? ". " : "",
            stop->stuck_at ? stop->stuck_at : "");
    else if (!observation->work.advances)
        add_check(assessment, "progress", CAUSE_NO_PROGRESS,
                  "the app had shown no progress when --stop-after ended it%s%s%s%s",
                  circles_text(assessment), quote_complaint(assessment), stop->stuck_at ? ". " : "",
                  stop->stuck_at ? stop->stuck_at : "");
    else if (circles->fraction_circles || circles->output_regrows)
        add_check(assessment, "progress", CAUSE_NO_PROGRESS,
                  "the app had stopped advancing%s when --stop-after ended it%s", where,
                  circles_text(assessment));
    else
        add_unknown_check(
            assessment, "progress", true,
            "the app had not advanced for %s%s when --stop-after ended it%s, so it may "
            "be stuck or only slow; a later stop point can tell. %s",
            duration_text(arena, stop->quiet_for), where, circles_text(assessment), stop->stuck_at);
    if (stop->was_advancing && circles->falls)
        add_warning(
            assessment,
            "the fraction done fell back %u time%s, so the app has phases or goes in circles",
            circles->falls, plural(circles->falls));
}

/* A shell gives 128 plus the number of the signal that ended its command. */
static bool is_plain_end_by_sigterm(Exit ended, const ToolPlan *tool)
{
    bool tool_kills = tool && tool->known && tool->known->kills_signalled_app;
    return !ended.known || ended.status == 0 || ended.status == W_EXITCODE(128 + SIGTERM, 0) ||
           (WIFSIGNALED(ended.status) && (WTERMSIG(ended.status) == SIGTERM ||
                                          (tool_kills && WTERMSIG(ended.status) == SIGKILL)));
}

static void check_quit(Assessment *assessment)
{
    const AppStart *start = assessment->start;
    const StopFacts *stop = &start->stop;
    if (stop->ignored_quit)
        add_unknown_check(assessment, "stopped", true,
                          "the app did not obey the request to quit within the minute that the "
                          "client allows, and had to be signalled");
    else if (stop->needed_sigkill)
        add_unknown_check(assessment, "stopped", true,
                          "the app did not end on SIGTERM at the stop point, and had to be killed");
    else if (start->app_signalled && !is_plain_end_by_sigterm(start->app_exit, assessment->tool))
        add_unknown_check(assessment, "stopped", true,
                          "the app %s on SIGTERM at the stop point, which may or may "
                          "not mean that it failed",
                          wait_status_text(assessment->arena, start->app_exit.status));
}

void check_stop_point(Assessment *assessment)
{
    if (!check_sporadic_progress(assessment))
        check_progress(assessment);
    if (!assessment->start->stop.was_abandoned)
        check_quit(assessment);
}
