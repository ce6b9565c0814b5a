/* Chooses what the user should do about a run that did not pass, where no check has said so. */
#include "base/path.h"
#include "inspect/gpu.h"
#include "judge/assessment.h"
#include "judge/sporadic.h"
#include "task/folding_core.h"
#include "task/folding_files.h"
#include "task/slot_files.h"

#include <signal.h>

typedef struct {
    bool (*applies)(const Assessment *);
    const char *step;
    const char *options; /* The step is to run the task again with these, unless they are NULL. */
} NextStep;

static bool has_cause(const Assessment *assessment, Cause cause)
{
    return assessment->verdict.cause == cause;
}

/* The API locks the slot as it starts, and only a finish or a request to quit removes the lock. */
static bool shows_no_api(const Assessment *assessment)
{
    const AppLog *log = &assessment->log;
    const AppStart *start = assessment->start;
    bool has_failed = start->app_exit.known && start->app_exit.status && !start->app_signalled;
    return assessment->protocol->shares_memory && !start->attached && !has_failed &&
           start->launches.count && !start->launches.directory && !log->standalone &&
           !log->finish_logged && !log->timer_failed && !log->waits_for_lock && !log->crash_line &&
           (has_cause(assessment, CAUSE_NO_FINISH_FILE) || has_cause(assessment, CAUSE_NO_STDERR) ||
            has_cause(assessment, CAUSE_NOT_ATTACHED)) &&
           !path_exists(slot_path(assessment->arena, assessment->slot, LOCK_FILE));
}

static bool ran_standalone(const Assessment *assessment)
{
    return has_cause(assessment, CAUSE_NOT_ATTACHED) ||
           (cause_verdict(assessment->verdict.cause) == VERDICT_HANG &&
            assessment->log.standalone && assessment->start->limit.phase == PHASE_STARTUP);
}

static bool crashed_in_driver(const Assessment *assessment)
{
    const Crash *crash = assessment->verdict.crash;
    return crash && (crash->driver || is_gpu_driver(crash->frame.module));
}

static bool crashed_at_unknown_place(const Assessment *assessment)
{
    const Crash *crash = assessment->verdict.crash;
    return crash && !crash->frame.module && !assessment->tool &&
           !assessment->start->runtime_end.crash;
}

static bool was_killed(const Assessment *assessment)
{
    return has_cause(assessment, CAUSE_KILLED) &&
           WTERMSIG(assessment->start->app_exit.status) == SIGKILL;
}

static bool was_killed_by_debugger(const Assessment *assessment)
{
    const KnownTool *known = assessment->tool ? assessment->tool->known : NULL;
    return was_killed(assessment) && known && known->batch_flags;
}

static bool was_only_slow(const Assessment *assessment)
{
    return has_cause(assessment, CAUSE_TIMEOUT) &&
           assessment->start->limit.phase == PHASE_RUNNING &&
           assessment->start->limit.quiet_for < SLOW_NOT_STUCK_SECONDS;
}

static bool may_be_only_silent(const Assessment *assessment)
{
    const Diagnosis *stuck = assessment->verdict.stuck;
    return has_cause(assessment, CAUSE_TIMEOUT) && stuck && stuck->kind != STUCK_BLOCKED &&
           assessment->start->limit.phase == PHASE_RUNNING && !assessment->tool &&
           !(assessment->observation->work.fraction_done > 0);
}

static bool was_between_reports(const Assessment *assessment)
{
    return has_cause(assessment, CAUSE_TIMEOUT) &&
           assessment->start->limit.phase == PHASE_RUNNING &&
           assessment->start->limit.quiet_for < assessment->protocol->usual_silence;
}

static bool is_core_without_unit(const Assessment *assessment)
{
    return assessment->protocol->finish_file && has_core_name(assessment->slot->program);
}

static bool reason_says(const Assessment *assessment, const char *patterns)
{
    const char *reason = assessment->verdict.reason;
    return reason && matches_any(patterns, text_lower(assessment->arena, reason));
}

static bool refused_its_arguments(const Assessment *assessment)
{
    return reason_says(assessment, "*unknown option*|*unrecogni[sz]ed *option*|*invalid option*|"
                                   "*unknown argument*|*bad arg*|usage:*");
}

static bool lacks_a_file(const Assessment *assessment)
{
    return reason_says(assessment, "*no such file*") && !reason_says(assessment, "*.so*");
}

static bool was_stopped_too_soon(const Assessment *assessment)
{
    return (has_cause(assessment, CAUSE_NO_EVIDENCE) || has_cause(assessment, CAUSE_NO_PROGRESS)) &&
           assessment->start->stop.stuck_at && !assessment->verdict.reason &&
           !starts_with(assessment->start->stop.stuck_at, "Deadlock");
}

static bool lacks_library(const Assessment *assessment)
{
    return matches_any("*this host lacks*", assessment->observation->later.startup_obstacle);
}

static bool may_have_read_link(const Assessment *assessment)
{
    return assessment->may_have_read_link || has_cause(assessment, CAUSE_LINK_READ);
}

static bool failed_with_unwatched_gpu(const Assessment *assessment)
{
    const GpuFacts *gpu = assessment->observation->gpu;
    return gpu && !gpu->trace && !assessment->tool && assessment->verdict.gpu.api &&
           assessment->verdict.cause < CAUSE_NO_STDERR;
}

/* The first row that applies is taken. */
static const NextStep steps[] = {
    {is_core_without_unit,
     "This Folding@home core was run as a BOINC app. Name its unit with --wu PATH/" UNIT_INPUT_FILE
     ".",
     NULL},
    {shows_no_api, "If the program is no BOINC app, run it as a plain one", "--plain"},
    {ran_standalone, "Run it without a client", "--standalone"},
    {lacks_library,
     "Install what it needs. If the app comes with that library, add it with --input NAME=PATH.",
     NULL},
    {sporadic_ran_out_of_time, "A sporadic task may never end. Give it a stop point instead",
     "--timeout none --stop-after 60"},
    {sporadic_was_stopped_too_soon,
     "Run it again with a --stop-after that leaves it time to ask and to compute.", NULL},
    {was_only_slow, "Give it more time", "--timeout none"},
    {may_be_only_silent, "It may be only slow to report. Give it more time", "--timeout none"},
    {was_between_reports, "It may be only slow to report. Give it more time", "--timeout none"},
    {refused_its_arguments,
     "Correct the app's arguments. They come from --cmdline, --extra-args, the task and "
     "app_config.xml.",
     NULL},
    {lacks_a_file, "If that file is an input, give it to the app with --input NAME=PATH.", NULL},
    {was_stopped_too_soon, "Run it again with a later --stop-after, or with none.", NULL},
    {was_killed_by_debugger,
     "A debugger ends the app when its commands run out, as at a breakpoint. Add -ex continue.",
     NULL},
    {was_killed,
     "Linux does that when memory runs out. Look for \"Killed process\" in what "
     "`journalctl -k` prints.",
     NULL},
    {crashed_at_unknown_place, "Find out where it crashes", "--tool gdb"},
    {may_have_read_link, "Give the app its inputs themselves, and not links", "--copy-inputs"},
    {failed_with_unwatched_gpu, "See which GPU calls fail or do not return", "--gpu-trace"},
    {crashed_in_driver, "Try another version of the GPU driver.", NULL},
};

void choose_next_step(Assessment *assessment)
{
    Verdict *verdict = &assessment->verdict;
    FOR_EACH_ROW (row, steps) {
        if (verdict->next_step || !row->applies(assessment))
            continue;
        /* Only a run that we made has a script that repeats it. */
        if (row->options && assessment->start->ending == ENDED_UNWATCHED)
            continue;
        verdict->next_step = row->step;
        verdict->next_options = row->options;
    }
}
