#include "bisect/finding.h"

#include "base/escape.h"

/* When a lucky pass has misled a search, the next one needs three times as many good runs before it
 * calls a command good. */
enum { MOST_SEARCHES = 4, GROWTH_OF_ATTEMPTS = 3 };

bool confirm_failure(Trials *trials, Words command, const char *description, Finding *finding)
{
    Outcome outcome = trials_try(trials, command);
    if (outcome == OUTCOME_SKIP && !trials->is_aborted) {
        error_set(&trials->error, trials->latest.signature.cause, "%s", trials->latest.summary);
        trials->is_aborted = true;
    }
    if (outcome == OUTCOME_GOOD)
        finding->reason = text_format(trials->arena,
                                      "%s does not fail, so there is nothing to bisect. If the "
                                      "failure comes and goes, add --trials N.",
                                      description);
    return outcome != OUTCOME_GOOD && !trials->is_aborted;
}

static const char *command_with(Arena *arena, Words command, const char *options)
{
    Words words = {0};
    size_t at = 0;
    for (; at < command.count && !text_equal(command.items[at], "--"); at++)
        words_add(arena, &words, command.items[at]);
    words_extend(arena, &words, text_split(arena, options, " "));
    for (; at < command.count; at++)
        words_add(arena, &words, command.items[at]);
    return text_format(arena, "boinc-replay %s", shell_command(arena, words));
}

/* A trial keeps no inputs and cannot be repeated, so the advice comes with a whole command. Advice
 * to try what a bisect has just tried is left out. */
const char *advice_of_trial(Arena *arena, const TrialResult *result, Words command)
{
    const char *step = result->next_step, *options = result->next_options;
    if (!step || matches_any("*boinc-replay bisect*|*rerun.sh*", step) ||
        text_equal(options, "--copy-inputs"))
        return text_format(arena, "Run it once more, and make a bug report of that run: %s",
                           command_with(arena, command, ""));
    return options ? text_format(arena, "%s: %s", step, command_with(arena, command, options))
                   : step;
}

/* The finding names `command` as the working one only if it does work. */
static void try_fullest_command(Trials *trials, Words command, Finding *finding)
{
    Arena *arena = trials->arena;
    RunCount failing = finding->verification.failing;
    /* A failure that comes once in n runs stays away for 5 n runs less than once in 100 times. */
    long enough = (long)(5 * failing.runs / failing.failures);
    if (failing.failures < failing.runs && trials->attempts < enough)
        trials->attempts = enough;
    Outcome outcome = trials_try(trials, command);
    if (outcome == OUTCOME_GOOD) {
        finding->working = command;
        finding->working_ran_to_end = trials->latest.signature.cause == CAUSE_OK;
    } else if (outcome == OUTCOME_BAD) {
        words_add(arena, &finding->notes,
                  "It also fails without the culprit, so there is a second cause, or the failure "
                  "comes and goes.");
        finding->next_step =
            text_format(arena, "boinc-replay bisect %s", shell_command(arena, command));
    } else {
        words_format(arena, &finding->notes, "Without the culprit it does not work either: %s",
                     trials->latest.summary);
    }
}

static const char *why_claim_failed(Trials *trials, const Claim *claim,
                                    const Verification *verification)
{
    Arena *arena = trials->arena;
    RunCount ever = trials_count(trials, claim->failing);
    if (verification->conclusion == CLAIM_WORKING_FAILED)
        return "The failure comes and goes: each answer also failed without its culprit when it "
               "was checked. Add --trials N, or a larger N.";
    if (verification->conclusion == CLAIM_APP_ALSO_PASSES)
        return text_format(arena,
                           "The failure comes and goes with the app alone: it failed in %zu of %zu "
                           "runs, and did not fail again in the rest.",
                           ever.failures + ever.other_failures, ever.runs);
    return text_format(arena,
                       "The answer did not fail again often enough when it was checked (%zu of %zu "
                       "runs), so the failure comes and goes. Add --trials N, or a larger N.",
                       verification->failing.failures, verification->failing.runs);
}

static Finding search_and_verify(Trials *trials, SearchOnce *search, const void *context)
{
    Claim claim = {0};
    Finding finding = {0};
    search(trials, context, &finding, &claim);
    if (!finding.culprit.count)
        return finding;
    Verification verification = finding.verification = verify_claim(trials, &claim);
    if (verification.conclusion != CLAIM_HOLDS)
        return (Finding){.reason = why_claim_failed(trials, &claim, &verification),
                         .own_reason = trials->failure.summary,
                         .verification = verification};
    if (verification.counts_any_failure || verification.failing.other_failures)
        words_add(trials->arena, &finding.notes, "It does not fail in the same way in every run.");
    /* The tool's variables were verified only if they are the culprit. Otherwise, with a failure
     * that comes and goes, they may have been picked by chance. */
    if (verification.failing.failures < verification.failing.runs &&
        !words_equal(finding.culprit, finding.injected))
        finding.injected = finding.failing_without_tool = (Words){0};
    if (claim.fullest.count)
        try_fullest_command(trials, claim.fullest, &finding);
    return finding;
}

static Finding search_until_conclusive(Trials *trials, SearchOnce *search, const void *context)
{
    for (int searches = 1;; searches++, trials->attempts *= GROWTH_OF_ATTEMPTS) {
        Finding finding = search_and_verify(trials, search, context);
        if (searches > 1 && finding.verification.conclusion == CLAIM_UNTESTED)
            words_add(trials->arena, &finding.notes,
                      "It passed at first and failed later, so the failure comes and goes.");
        if (finding.verification.conclusion != CLAIM_WORKING_FAILED || searches == MOST_SEARCHES)
            return finding;
    }
}

Finding find_verified_culprit(Trials *trials, SearchOnce *search, const void *context)
{
    long attempts = trials->attempts;
    Finding finding = search_until_conclusive(trials, search, context);
    if (finding.culprit.count || !trials->used_first_release)
        return finding;
    /* The first release's results may have misled the search, if files have changed since. */
    trials_ignore_first_release(trials);
    trials->attempts = attempts;
    return search_until_conclusive(trials, search, context);
}
