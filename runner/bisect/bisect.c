#include "bisect/bisect.h"

#include "base/path.h"
#include "bisect/launch_offer.h"
#include "bisect/request_parts.h"
#include "bisect/service_cure.h"
#include "bisect/trial_journal.h"
#include "bisect/trial_run.h"

#include <string.h>

static bool check_request(Arena *arena, const BisectRequest *request, Words command, Error *error)
{
    bool has_number = strstr(words_join(arena, command, " "), NUMBER_PLACEHOLDER);
    if (request->has_range != has_number)
        return FAIL(error, CAUSE_USAGE,
                    "--range LO..HI and {n} in the tool's or the app's arguments go together");
    return request->has_range + (request->builds.count > 1) + (request->drivers.count > 1) < 2 ||
           FAIL(error, CAUSE_USAGE,
                "give only one of --range, several programs and several drivers");
}

static bool start_or_resume(Arena *arena, TrialRunner *runner, Words command, Error *error)
{
    Experiment *experiment = runner->experiment;
    AUTO_JSON json_t *header = bisect_journal_header(arena, runner->request, command);
    if (!experiment_open(arena, experiment, runner->request->replay->out, &bisect_kind,
                         &bisect_journal, header, error))
        return false;
    /* The host may have changed since, so old trials are trusted only to finish their search. */
    if (experiment->earlier.is_finished)
        return FAIL(error, CAUSE_USAGE, "the bisect in %s has finished; choose another --out",
                    experiment->directory.path);
    JournalEntries earlier = experiment->earlier.entries;
    if (!experiment_start(experiment, header, earlier, error))
        return false;
    if (earlier.count) {
        const TrialResult *last = earlier.items[earlier.count - 1]->result;
        runner->last_number = last->number;
        experiment_note(experiment, "Resuming after %zu trial%s.", earlier.count,
                        plural(earlier.count));
    }
    return true;
}

static Finding search_list(Trials *trials, Words command, const char *option, Words values)
{
    return bisect_ordered(trials, command, (Series){option, values, {0, (long)values.count - 1}});
}

static Finding search_range(Trials *trials, const SplitCommand *command, Boundary range)
{
    Arena *arena = trials->arena;
    Finding finding =
        bisect_ordered(trials, split_command_words(arena, command), (Series){.ends = range});
    if (finding.culprit.count)
        words_extend(arena, &finding.notes, launch_offer(arena, command, finding.boundary));
    return finding;
}

static Finding search(Trials *trials, TrialRunner *runner, SplitCommand given)
{
    Arena *arena = trials->arena;
    const BisectRequest *request = runner->request;
    if (request->drivers.count == 1)
        split_command_add_run_option(arena, &given, DRIVER_OPTION, request->drivers.items[0]);
    Words command = split_command_words(arena, &given);
    if (request->has_range)
        return search_range(trials, &given, request->range);
    if (request->builds.count > 1)
        return search_list(trials, command, "--app", request->builds);
    if (request->drivers.count > 1)
        return search_list(trials, command, DRIVER_OPTION, request->drivers);
    /* The task stays loaded, because trials may name files that were unpacked for it. If it cannot
     * be loaded, the first trial reports why. */
    SCOPED_TRIAL(trial);
    if (load_command(arena, runner, command, &trial, IGNORED_ERROR))
        add_parts_of_task(arena, request, &trial.selection, &given);
    add_parts_of_bug_report(arena, trial.reproduction, &given);
    runner->fixed_words = given.fixed;
    Finding finding = bisect_parts(trials, &given);
    find_service_cure(trials, &given, &finding);
    return finding;
}

/* A new bisect whose first trial could not even start leaves nothing behind. */
static void stop_unfinished(Experiment *experiment, const Trials *trials)
{
    Cause cause = trials->error.cause;
    if (!experiment->kept && !trials->has_failure && trials->done.count <= 1 &&
        !path_exists(trial_directory(trials->arena, experiment, 1)))
        experiment_discard(experiment, JOURNAL_FILE);
    else
        experiment_stop(experiment, cause == CAUSE_INTERRUPTED || cause == CAUSE_SYSTEM_ERROR);
}

static void add_notes(Arena *arena, const TrialRunner *runner, const Trials *trials, Words *notes)
{
    if (runner->found_changed_files)
        words_add(arena, notes,
                  "Files had changed since the bisect was interrupted, so the trials that used "
                  "them were made again.");
    if (trials->used_first_release)
        words_add(arena, notes,
                  "Trials by an earlier release guided the search, and new ones verified it.");
    if (!runner->request->startup_limit_given && trials->has_failure &&
        hung_while_starting(&trials->failure))
        words_format(arena, notes,
                     "A start that took over %d s was taken for the hang. If it may be only slow, "
                     "give --startup-timeout.",
                     LATER_STARTUP_SECONDS);
}

bool bisect(Arena *arena, const BisectRequest *request, Experiment *experiment, Finding *finding,
            Error *error)
{
    SplitCommand split = split_request(arena, request);
    Words command = split_command_words(arena, &split);
    TrialRunner runner = {request, experiment, .fixed_words = split.fixed};
    if (!check_request(arena, request, command, error) ||
        !start_or_resume(arena, &runner, command, error))
        return false;

    Trials trials = {arena, run_or_reuse_trial, &runner, .attempts = request->attempts};
    *finding = search(&trials, &runner, split);
    if (trials.is_aborted || !journal_mark_finished(experiment->directory.path, &trials.error)) {
        stop_unfinished(experiment, &trials);
        *error = trials.error;
        return false;
    }
    experiment_stop(experiment, false);
    add_notes(arena, &runner, &trials, &finding->notes);
    finding->trials = ARENA_COPY(arena, trials);
    finding->directory = experiment->directory.path;
    return true;
}
