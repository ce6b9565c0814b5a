#include "bisect/trial_run.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/path.h"
#include "bisect/trial_journal.h"
#include "experiment/cleanup.h"
#include "experiment/fingerprint.h"

#include <math.h>

static const double startup_margin_seconds = 1, fraction_margin = 0.05;

static bool hung_in(const TrialResult *result, Phase phase)
{
    return text_equal(result->signature.phase, phase_word(phase));
}

bool hung_while_starting(const TrialResult *result)
{
    return hung_in(result, PHASE_LAUNCH) || hung_in(result, PHASE_STARTUP);
}

/* A trial that hangs takes as long as its limit, so the limits that the user did not give are
 * fitted to the trials so far. A verification has many bad trials, so its limits are tighter still.
 * They are the same for the failing command and the working one, and so favour neither. */
static void shorten_limits(const Trials *trials, const BisectRequest *request, Limits *limits)
{
    double slowest_start = 0, longest_quiet = 0;
    bool any_was_good = false;
    FOR_EACH (trial, trials->done) {
        const TrialResult *result = *trial;
        slowest_start = fmax(slowest_start, result->startup_seconds);
        longest_quiet = fmax(longest_quiet, result->longest_quiet);
        any_was_good |= result->got_past || cause_verdict(result->signature.cause) == VERDICT_PASS;
    }
    const TrialResult *failure = &trials->failure;
    bool tight = trials->is_verifying && any_was_good;
    if (!request->startup_limit_given) {
        limits->startup = trials->has_failure ? fmax(LATER_STARTUP_SECONDS, 3 * slowest_start)
                                              : FIRST_STARTUP_SECONDS;
        if (tight && hung_while_starting(failure))
            limits->startup = fmin(limits->startup, fmax(2, 5 * slowest_start));
    }
    if (!request->stall_limit_given && trials->has_failure && failure->fraction_done > 0 &&
        hung_in(failure, PHASE_RUNNING))
        limits->stall = fmin(limits->stall, fmax(tight ? 15 : 60, 10 * longest_quiet));
}

/* Lets a good trial end once it is past the point of the hang. Returns false if that point is not
 * known, so that the trial must run to its end. */
static bool set_stop_point(const TrialResult *failure, bool is_clean_start, Limits *limits)
{
    double past = failure->fraction_done + fraction_margin;
    if (hung_while_starting(failure))
        limits->stop_after_startup = startup_margin_seconds;
    else if (hung_in(failure, PHASE_RUNNING) && *failure->signature.module && past < 1 &&
             (failure->fraction_done > 0 || !is_clean_start))
        limits->stop_at_fraction = fmin(limits->stop_at_fraction, past);
    else
        return false;
    limits->abandon_at_stop_point = true;
    return true;
}

static TrialResult result_of(Arena *arena, const Report *report, bool may_end_early)
{
    SCOPED_ARENA(scratch);
    const Observation *observation = report->observation;
    const Verdict *verdict = report->verdict;
    AUTO_JSON json_t *json = json_parse(REPORT_FILE, report_json(&scratch, report), IGNORED_ERROR);
    TrialResult result = {
        .signature = failure_signature(arena, json),
        .summary = text_copy(arena, verdict->summary),
        .next_step = verdict->next_step ? text_copy(arena, verdict->next_step) : NULL,
        .next_options = verdict->next_options ? text_copy(arena, verdict->next_options) : NULL};
    if (!observation)
        return result;
    const AppStart *start = last_start(observation);
    result.rejected = verdict->cause == CAUSE_APP_NOT_STARTED;
    result.got_past = may_end_early && start->ending == ENDED_AT_STOP_POINT;
    result.fraction_done = observation->work.fraction_done;
    FOR_EACH (each, observation->starts)
        result.startup_seconds = fmax(result.startup_seconds, each->startup_seconds);
    result.longest_quiet = observation->work.longest_quiet;
    FOR_EACH (variable, start->launches.injected)
        if (is_variable(*variable))
            words_add(arena, &result.injected, text_copy(arena, *variable));
    return result;
}

/* A resumed run begins further on. So a clean start that is stopped early may not have come to the
 * place of the failure yet. */
static void discount_short_start(const TrialResult *failure, TrialResult *result)
{
    bool was_stopped = result->got_past || result->signature.cause == CAUSE_STOPPED_EARLY;
    bool came_further =
        failure->fraction_done > 0 && result->fraction_done > failure->fraction_done;
    if (!was_stopped || came_further || hung_while_starting(failure))
        return;
    result->got_past = false;
    result->signature.cause = CAUSE_NO_EVIDENCE;
    result->summary =
        "--stop-after ended the clean start, perhaps before the place of the failure.";
    result->next_options = NULL;
    result->next_step = "Run the same bisect without --stop-after.";
}

bool load_command(Arena *arena, const TrialRunner *runner, Words command, Trial *trial,
                  Error *error)
{
    return runner->request->parse(arena, command, trial, error) && trial_load(arena, trial, error);
}

static const char *fingerprint_of_command(Arena *arena, const TrialRunner *runner, Words command)
{
    SCOPED_ARENA(scratch);
    SCOPED_TRIAL(trial);
    Error ignored; /* The trial will report the error itself. */
    if (!load_command(&scratch, runner, command, &trial, &ignored))
        return "cannot be run";
    Fingerprint fingerprint =
        fingerprint_of_trial(&trial, fingerprint_of_options(&scratch, command));
    return text_copy(arena, fingerprint.text);
}

const char *trial_directory(Arena *arena, const Experiment *experiment, size_t number)
{
    return text_format(arena, "%s/trial-%03zu", experiment->directory.path, number);
}

/* A run without a report was killed, so it is replaced. Any other name in use is skipped. */
static const char *next_directory(Arena *arena, TrialRunner *runner)
{
    for (;;) {
        const char *path = trial_directory(arena, runner->experiment, ++runner->last_number);
        if (!path_exists(path_join(arena, path, REPORT_FILE)))
            remove_run_if_ours(path);
        if (!path_exists(path))
            return path;
    }
}

static TrialResult run_command_line(const Trials *trials, Words command, const char *directory)
{
    SCOPED_ARENA(scratch);
    SCOPED_TRIAL(trial);
    const TrialRunner *runner = trials->context;
    Error error;
    struct timespec start;
    clock_gettime(CLOCK_REALTIME_COARSE, &start);
    if (!load_command(&scratch, runner, command, &trial, &error)) {
        Report report = report_of_error(&scratch, NULL, &error);
        return result_of(trials->arena, &report, false);
    }
    Limits *limits = &trial.options.limits;
    shorten_limits(trials, runner->request, limits);
    bool is_clean_start = runner->request->task->resume && !trial.request.resume;
    bool may_end_early = trials->has_failure && !trials->runs_to_end &&
                         set_stop_point(&trials->failure, is_clean_start, limits);
    trial.options.callbacks = runner->experiment->progress.run;
    Report report = trial_run(&scratch, runner->experiment, &trial, directory);
    if (report.tool)
        move_tool_reports_into_run(report.tool, start);
    /* The journal has the command, which can make the inputs again. */
    if (report.run_directory)
        (report.verdict->cause == CAUSE_INTERRUPTED ? remove_run : remove_run_inputs)(directory);
    TrialResult result = result_of(trials->arena, &report, may_end_early);
    if (is_clean_start)
        discount_short_start(&trials->failure, &result);
    return result;
}

/* The note shows only the words that differ between trials. */
static void note_result(const Trials *trials, Words command, const TrialResult *result)
{
    SCOPED_ARENA(scratch);
    const TrialRunner *runner = trials->context;
    const char *fixed = text_format(&scratch, "%s ", shell_command(&scratch, runner->fixed_words));
    const char *line = text_format(&scratch, "%s ", shell_command(&scratch, command));
    const char *varied = text_trim(
        &scratch, runner->fixed_words.count ? text_replace(&scratch, line, fixed, "") : line);
    experiment_note(runner->experiment, "trial %zu%s: %s (%s): %s", result->number,
                    trials->is_verifying ? ", to verify" : "",
                    outcome_word(trials_classify(trials, result)),
                    result->got_past ? "got past" : cause_word(result->signature.cause),
                    *varied                         ? varied
                    : runner->request->task->resume ? "a clean start"
                                                    : "the app alone");
}

static const TrialResult *new_result(Trials *trials, const TriedCommand *command, const char *key)
{
    TrialRunner *runner = trials->context;
    const char *directory = next_directory(trials->arena, runner);
    double began_at = monotonic_seconds();
    TrialResult result = run_command_line(trials, command->words, directory);
    result.seconds = monotonic_seconds() - began_at;
    result.number = runner->last_number;
    if (result.signature.cause == CAUSE_INTERRUPTED ||
        result.signature.cause == CAUSE_SYSTEM_ERROR) {
        error_set(&trials->error, result.signature.cause, "%s", result.summary);
        return NULL;
    }
    note_result(trials, command->words, &result);
    AUTO_JSON json_t *line =
        bisect_journal_line(key, command->fingerprint, &result, trials_classify(trials, &result));
    if (!experiment_record(runner->experiment, line, &trials->error))
        return NULL;
    return ARENA_COPY(trials->arena, result);
}

const TrialResult *run_or_reuse_trial(Trials *trials, TriedCommand *command, const char *key)
{
    TrialRunner *runner = trials->context;
    const Journal *earlier = &runner->experiment->earlier;
    if (!command->fingerprint)
        command->fingerprint = fingerprint_of_command(trials->arena, runner, command->words);
    const TrialResult *result = journal_find_result(earlier, key, command->fingerprint);
    if (result)
        return result;
    for (const JournalEntry *entry = journal_find(earlier, key); entry; entry = entry->next)
        runner->found_changed_files |= entry->fingerprint != NULL;
    /* The first release wrote no fingerprints. Its results may still guide a search, because every
     * answer is verified by new trials. */
    if (!trials->ignores_first_release)
        result = journal_find_result(earlier, key, NULL);
    trials->used_first_release |= result != NULL;
    return result ? result : new_result(trials, command, key);
}
