#include "base/escape.h"
#include "base/journal.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "bisect/finding_report.h"
#include "bisect/trial_journal.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/trial.h"
#include "replay/experiment_directory.h"

#include <string.h>

/* It shows only the words that differ between trials. */
static bool announce_and_record(Trials *trials, Words command, const Trial *trial, Outcome outcome)
{
    SCOPED_ARENA(scratch);
    const Words *fixed = trials->context;
    const char *varied =
        text_trim(&scratch, text_replace(&scratch, shell_command(&scratch, command),
                                         shell_command(&scratch, *fixed), ""));
    print_note("trial %zu%s: %s (%s): %s", trials->number,
               trials->is_verifying ? ", to verify" : "", outcome_word(outcome),
               trial->result.got_past ? "got past" : cause_word(trial->result.cause),
               *varied ? varied : "the app alone");
    return trial_journal_add(trials, trial, outcome);
}

static const TrialRunner real_runs = {fingerprint_of_trial, run_trial, announce_and_record};

static Lineup lineup_of(Arena *arena, const Options *options)
{
    Words fixed = {0};
    if (options->builds.count == 1) {
        words_add(arena, &fixed, "--app");
        words_extend(arena, &fixed, options->builds);
    }
    words_extend(arena, &fixed, options->fixed_words);
    return lineup_new(arena, fixed, options->replay.variables, options->task.extra_args,
                      options->replay.tool);
}

static bool check_request(Arena *arena, const Options *options, Words command, Error *error)
{
    bool has_number = strstr(words_join(arena, command, " "), NUMBER_PLACEHOLDER);
    if (options->has_range != has_number)
        return FAIL(error, CAUSE_USAGE,
                    "--range LO..HI and {n} in the tool's or the app's arguments go together");
    return !options->has_range || options->builds.count < 2 ||
           FAIL(error, CAUSE_USAGE, "give either --range or several programs, not both");
}

/* All that decides which trials are run, so that only the same search takes up a journal. */
static Words identity_of(Arena *arena, const Options *options, Words command)
{
    Words words = words_copy(arena, command);
    words_extend(arena, &words, options->builds);
    words_format(arena, &words, "range %ld..%ld", options->range_low, options->range_high);
    return words;
}

static bool search(Trials *trials, const Options *options, const Lineup *lineup, Finding *finding)
{
    Words command = lineup_command(trials->arena, lineup);
    if (options->has_range)
        return bisect_range(trials, command, (Boundary){options->range_low, options->range_high},
                            finding);
    if (options->builds.count > 1)
        return bisect_builds(trials, command, options->builds, finding);
    return bisect_parts(trials, lineup, finding);
}

/* A new bisect whose first trial could not even start leaves nothing behind. */
static int abandon(Arena *arena, const Options *options, const Trials *trials,
                   OutDirectory *directory)
{
    if (!trials->earlier.count && !trials->has_failure && trials->done.count <= 1 &&
        !path_exists(path_join(arena, directory->path, "trial-001"))) {
        remove_file(path_join(arena, directory->path, JOURNAL_FILE));
        out_directory_give_up(directory);
    } else if (trials->error.cause == CAUSE_INTERRUPTED ||
               trials->error.cause == CAUSE_SYSTEM_ERROR)
        print_note("To resume, run the same command with --out %s",
                   shell_quote(arena, directory->path));
    return print_failure(arena, options, &trials->error);
}

static void add_notes(Arena *arena, const Options *options, const Trials *trials, Finding *finding)
{
    if (trials->found_changed_files)
        words_add(arena, &finding->notes,
                  "Files had changed since the bisect was interrupted, so the trials that used "
                  "them were made again.");
    if (trials->used_first_release)
        words_add(arena, &finding->notes,
                  "Trials by an earlier release guided the search, and new ones verified it.");
    if (!options->startup_limit_given && trials->has_failure &&
        matches_any("launch|startup", trials->failure.phase))
        words_format(arena, &finding->notes,
                     "A start that took over %d s was taken for the hang. If it may be only slow, "
                     "give --startup-timeout.",
                     LATER_STARTUP_SECONDS);
}

int bisect_command(Arena *arena, const Options *options)
{
    Error error;
    SCOPED_OUT_DIRECTORY(directory);
    Lineup lineup = lineup_of(arena, options);
    Words command = lineup_command(arena, &lineup);
    if (!check_request(arena, options, command, &error) ||
        !out_directory_open(arena, options->replay.out, "bisect", &bisect_kind, &directory, &error))
        return print_failure(arena, options, &error);

    Trials trials = {.arena = arena,
                     .directory = directory.path,
                     .attempts = options->trials,
                     .runner = &real_runs,
                     .context = &lineup.fixed};
    size_t earlier;
    if (!trial_journal_open(&trials, identity_of(arena, options, command), &earlier, &error))
        return print_failure(arena, options, &error);
    if (earlier)
        print_note("Resuming after %zu trial%s.", earlier, plural(earlier));
    Finding finding = {0};
    bool searched =
        make_temporary_directory(arena, directory.path, &trials.shared_inputs, &trials.error) &&
        search(&trials, options, &lineup, &finding) && trial_journal_close(&trials);
    remove_temporary_directory(&trials.shared_inputs);
    if (!searched)
        return abandon(arena, options, &trials, &directory);
    add_notes(arena, options, &trials, &finding);
    return print_result((options->json ? finding_json : finding_text)(arena, &finding, &trials),
                        finding.culprit.count ? 0 : 1);
}
