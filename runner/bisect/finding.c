#include "bisect/finding.h"

#include "base/escape.h"

bool confirm_failure(Trials *trials, Words command, const char *description, Finding *finding)
{
    Outcome outcome = trials_try(trials, command, SEARCH_ROUND);
    if (outcome == OUTCOME_SKIP) {
        error_set(&trials->error, trials->latest.cause, "%s", trials->latest.summary);
        return false;
    }
    if (outcome == OUTCOME_GOOD)
        finding->reason = text_format(trials->arena,
                                      "%s does not fail, so there is nothing to bisect. If the "
                                      "failure comes and goes, add --trials N.",
                                      description);
    return outcome != OUTCOME_ABORT;
}

bool confirm_finding(Trials *trials, Finding *finding)
{
    Outcome outcome = trials_try(trials, finding->failing, "final");
    if (outcome != OUTCOME_BAD)
        *finding = (Finding){.reason = "The answer did not fail again when it was checked, so the "
                                       "failure comes and goes. Add --trials N, or a larger N."};
    return outcome != OUTCOME_ABORT;
}

bool offer_working_command(Trials *trials, Words command, Finding *finding)
{
    Arena *arena = trials->arena;
    if (!finding->culprit.count)
        return true;
    Outcome outcome = trials_try(trials, command, SEARCH_ROUND);
    if (outcome == OUTCOME_GOOD) {
        finding->working = command;
        finding->working_ran_to_end = trials->latest.cause == CAUSE_OK;
    } else if (outcome == OUTCOME_BAD) {
        words_format(
            arena, &finding->notes,
            "It also fails without the culprit, so there is a second cause, or the failure "
            "comes and goes. Next: boinc-replay bisect %s",
            shell_command(arena, command));
    } else {
        words_format(arena, &finding->notes, "Without the culprit it does not work either: %s",
                     trials->latest.summary);
    }
    return outcome != OUTCOME_ABORT;
}
