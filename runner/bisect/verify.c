#include "bisect/verify.h"

#include <math.h>

/* A failure that is rarer than one in this many runs would take too long to verify. */
enum { MOST_PASSES_FOR_A_FAILURE = 10 };
/* Before the app itself is blamed, it is run at least 10 times, and up to 100 times for as long as
 * those runs have taken under 3 seconds in all. */
enum { LEAST_RUNS_OF_APP = 10, MOST_RUNS_OF_APP = 100, QUICK_SECONDS = 3 };

/* After this many failures of another kind, the failing command is taken to fail in several ways.
 */
enum { OTHER_FAILURES_TO_WIDEN = 2 };

static void run_and_count(Trials *trials, Words command, size_t round, bool counts_any_failure,
                          RunCount *count)
{
    Outcome outcome = trials_verify(trials, command, round);
    bool is_other = outcome == OUTCOME_OTHER;
    count->runs++;
    count->failures += outcome == OUTCOME_BAD || (is_other && counts_any_failure);
    count->other_failures += is_other;
}

/* The rounds go forwards or backwards by the Thue-Morse sequence, which has no period. Otherwise an
 * app that fails in every second run would always fail with the same command. */
static void run_round(Trials *trials, const Claim *claim, size_t round, Verification *verification)
{
    size_t last = claim->working.count;
    for (size_t turn = 0; turn <= last && !verification->working.failures; turn++) {
        size_t index = __builtin_parityl(round - 1) ? last - turn : turn;
        run_and_count(trials, index ? claim->working.items[index - 1] : claim->failing, round,
                      verification->counts_any_failure,
                      index ? &verification->working : &verification->failing);
    }
}

static void verify_difference(Trials *trials, const Claim *claim, Verification *verification)
{
    const RunCount *failing = &verification->failing;
    for (size_t round = 1; !verification->conclusion && !trials->is_aborted; round++) {
        run_round(trials, claim, round, verification);
        verification->chance = chance_of_coincidence(*failing, round, trials->answers);
        if (verification->working.failures)
            verification->conclusion = CLAIM_WORKING_FAILED;
        else if (verification->chance < ACCEPTED_CHANCE)
            verification->conclusion = CLAIM_HOLDS;
        else if (!verification->counts_any_failure && !verification->working.other_failures &&
                 failing->other_failures >= OTHER_FAILURES_TO_WIDEN)
            verification->conclusion = CLAIM_FAILS_IN_SEVERAL_WAYS;
        else if (failing->runs - failing->failures >=
                 MOST_PASSES_FOR_A_FAILURE * (failing->failures + (size_t)trials->attempts))
            verification->conclusion = CLAIM_FAILS_TOO_RARELY;
    }
}

/* There is no working command to compare with here. The stated chance is therefore that of so many
 * failures in a row from an app that fails in half of its runs. */
static void verify_app_fails(Trials *trials, Words command, Verification *verification)
{
    RunCount *failing = &verification->failing;
    for (double seconds = 0; !verification->conclusion && !trials->is_aborted;) {
        RunCount ever = trials_count(trials, command);
        if (ever.failures + ever.other_failures < ever.runs)
            verification->conclusion = CLAIM_APP_ALSO_PASSES;
        else if (failing->runs >= (seconds < QUICK_SECONDS ? MOST_RUNS_OF_APP : LEAST_RUNS_OF_APP))
            verification->conclusion = CLAIM_HOLDS;
        else
            run_and_count(trials, command, failing->runs + 1, true, failing);
        seconds += trials->latest.seconds;
    }
    verification->chance = pow(0.5, (double)failing->failures);
}

Verification verify_claim(Trials *trials, const Claim *claim)
{
    Verification verification = {0};
    trials->answers++;
    if (claim->working.count)
        verify_difference(trials, claim, &verification);
    else
        verify_app_fails(trials, claim->failing, &verification);
    /* Damaged memory ends each run in its own way. That the command fails in any way is then a new
     * answer, for which the runs so far are no evidence. */
    if (verification.conclusion == CLAIM_FAILS_IN_SEVERAL_WAYS) {
        verification = (Verification){.counts_any_failure = true};
        trials->answers++;
        verify_difference(trials, claim, &verification);
    }
    return verification;
}
