#include "cli/trial.h"

#include "base/clock.h"
#include "base/copy.h"
#include "base/path.h"
#include "base/write.h"
#include "cli/commands.h"
#include "replay/experiment_directory.h"
#include "replay/fingerprint.h"
#include "replay/run_directory.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static const double startup_margin_seconds = 1, fraction_margin = 0.05;

static bool hung_in(const TrialResult *result, Phase phase)
{
    return text_equal(result->phase, phase_word(phase));
}

/* Every bad trial costs a whole limit, so limits that the user left open follow what was seen. A
 * verification has many bad trials, and its limits are closer to what the good ones took. They are
 * the same for the failing command and the working one, so they favour neither. */
static void shorten_limits(const Trials *trials, Options *options)
{
    double slowest_start = 0, longest_quiet = 0;
    bool any_was_good = false;
    FOR_EACH (trial, trials->done) {
        const TrialResult *result = &(*trial)->result;
        slowest_start = fmax(slowest_start, result->startup_seconds);
        longest_quiet = fmax(longest_quiet, result->longest_quiet);
        any_was_good |= result->got_past || cause_verdict(result->cause) == VERDICT_PASS;
    }
    const TrialResult *failure = &trials->failure;
    bool closely = trials->is_verifying && any_was_good;
    Limits *limits = &options->replay.limits;
    if (!options->startup_limit_given) {
        limits->startup = trials->has_failure ? fmax(LATER_STARTUP_SECONDS, 3 * slowest_start)
                                              : FIRST_STARTUP_SECONDS;
        if (closely && (hung_in(failure, PHASE_LAUNCH) || hung_in(failure, PHASE_STARTUP)))
            limits->startup = fmin(limits->startup, fmax(2, 5 * slowest_start));
    }
    if (!options->stall_limit_given && trials->has_failure && failure->fraction_done > 0 &&
        hung_in(failure, PHASE_RUNNING))
        limits->stall = fmin(limits->stall, fmax(closely ? 15 : 60, 10 * longest_quiet));
}

/* True if the trial may end once it is past the point of the hang. */
static bool set_stop_point(const TrialResult *failure, ReplayOptions *replay)
{
    Limits *limits = &replay->limits;
    double past = failure->fraction_done + fraction_margin;
    if (hung_in(failure, PHASE_LAUNCH) || hung_in(failure, PHASE_STARTUP))
        limits->stop_after_startup = startup_margin_seconds;
    else if (hung_in(failure, PHASE_RUNNING) && *failure->module && past < 1)
        limits->stop_at_fraction = fmin(limits->stop_at_fraction, past);
    else
        return false;
    limits->abandon_at_stop_point = true;
    return true;
}

/* Builds have different file names, so the program goes by one name. Where a run was only slow,
 * the place it happened to be at says nothing. */
static const char *blamed_module(const Report *report)
{
    const Observation *observation = report->observation;
    const Frame *frame = last_start(observation)->limit.diagnosis->blamed;
    bool only_slow = last_start(observation)->ending == ENDED_AT_TIMEOUT &&
                     last_start(observation)->limit.phase == PHASE_RUNNING &&
                     last_start(observation)->limit.quiet_for < SLOW_NOT_STUCK_SECONDS;
    if (!frame || only_slow)
        return "";
    return text_equal(frame->module, path_name(task_program(report->task)->name)) ? "the app"
                                                                                  : frame->module;
}

static TrialResult result_of(Arena *arena, const Report *report, bool may_end_early)
{
    const Observation *observation = report->observation;
    TrialResult result = {.cause = report->verdict->cause,
                          .phase = "",
                          .module = "",
                          .summary = text_copy(arena, report->verdict->summary)};
    if (!observation)
        return result;
    if (last_start(observation)->limit.diagnosis && cause_verdict(result.cause) == VERDICT_HANG) {
        result.phase = phase_word(last_start(observation)->limit.phase);
        result.module = text_copy(arena, blamed_module(report));
    }
    result.rejected = result.cause == CAUSE_APP_NOT_STARTED;
    result.got_past = may_end_early && last_start(observation)->ending == ENDED_AT_STOP_POINT;
    result.fraction_done = observation->work.fraction_done;
    result.startup_seconds = last_start(observation)->startup_seconds;
    result.longest_quiet = observation->work.longest_quiet;
    FOR_EACH (variable, last_start(observation)->launches.injected)
        if (is_variable(*variable))
            words_add(arena, &result.injected, text_copy(arena, *variable));
    return result;
}

/* A link, or a file that was only moved or linked there, is not the trial's own. */
static bool was_made_since(const char *path, struct timespec start)
{
    struct statx status;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
        !S_ISREG(status.stx_mode))
        return false;
    struct statx_timestamp made =
        status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_mtime;
    return made.tv_sec > start.tv_sec ||
           (made.tv_sec == start.tv_sec && made.tv_nsec >= start.tv_nsec);
}

/* A report at the user's own path would be in the next trial's way, so a new one joins its trial.
 * One with a process id in its name is in nobody's way, and could be that of another process. */
static void take_in_reports(Arena *scratch, const ToolPlan *tool, struct timespec start)
{
    FOR_EACH (expected, tool->reports) {
        if (expected->old_files.count || strstr(expected->given, "%p"))
            continue;
        Words paths = fresh_report_files(scratch, expected);
        FOR_EACH (path, paths) {
            Error ignored; /* it then stays where the user had it put */
            if (!path_is_below(*path, tool->directory) && was_made_since(*path, start) &&
                file_copy(*path, path_join(scratch, tool->directory, path_name(*path)), 0644,
                          &ignored))
                remove_file(path_real(scratch, *path));
        }
    }
}

/* A trial that was killed has left a run without a report. Any other name in use is passed over. */
static const char *next_directory(Arena *arena, Trials *trials)
{
    for (;;) {
        const char *path =
            text_format(arena, "%s/trial-%03zu", trials->directory, ++trials->number);
        if (run_directory_is_ours(path) && !path_exists(path_join(arena, path, REPORT_FILE)))
            remove_run(path);
        if (!path_exists(path))
            return path;
    }
}

static void tidy_up(Arena *scratch, const Report *report, struct timespec start)
{
    if (report->tool)
        take_in_reports(scratch, report->tool, start);
    if (!report->run_directory)
        return;
    /* Inputs can be large, and the journal has the command to make them again. */
    remove_tree(path_join(scratch, report->run_directory, "data"));
    remove_file(path_join(scratch, report->run_directory, "rerun.sh"));
    if (report->verdict->cause == CAUSE_INTERRUPTED)
        remove_run(report->run_directory);
}

TrialResult run_trial(Trials *trials, Words command)
{
    SCOPED_ARENA(scratch);
    Options options;
    Error error;
    const char *out = next_directory(&scratch, trials);
    if (!options_parse(&scratch, COMMAND_RUN, command, &options, &error)) {
        Report report = report_of_error(&scratch, NULL, &error);
        return result_of(trials->arena, &report, false);
    }
    options.replay.out = out;
    options.replay.shared_inputs = trials->shared_inputs;
    shorten_limits(trials, &options);
    bool may_end_early = trials->has_failure && set_stop_point(&trials->failure, &options.replay);
    struct timespec start;
    clock_gettime(CLOCK_REALTIME_COARSE, &start); /* the clock of file times */
    double began_at = monotonic_seconds();
    Report report = replay_as_asked(&scratch, &options);
    tidy_up(&scratch, &report, start);
    TrialResult result = result_of(trials->arena, &report, may_end_early);
    result.seconds = monotonic_seconds() - began_at;
    return result;
}

const char *fingerprint_of_trial(const Trials *trials, Words command)
{
    SCOPED_ARENA(scratch);
    SCOPED_SELECTION(selection);
    Options options;
    Error error;
    if (!options_parse(&scratch, COMMAND_RUN, command, &options, &error) ||
        !select_task(&scratch, &options.task, &selection, &error))
        return "cannot be run";
    Fingerprint fingerprint = fingerprint_of_run(&options.task, &selection, &options.replay,
                                                 fingerprint_of_options(&scratch, command));
    return text_copy(trials->arena, fingerprint.text);
}
