#include "bisect/trials.h"

#include "base/escape.h"

const char *outcome_word(Outcome outcome)
{
    static const char *const words[] = {"good", "bad", "other", "skipped"};
    return words[outcome];
}

Outcome trials_classify(const Trials *trials, const TrialResult *result)
{
    VerdictKind kind = cause_verdict(result->signature.cause);
    if (kind == VERDICT_PASS || result->got_past)
        return OUTCOME_GOOD;
    if (kind == VERDICT_ERROR)
        return OUTCOME_SKIP;
    SCOPED_ARENA(scratch);
    if (!trials->has_failure ||
        !failure_difference(&scratch, &trials->failure.signature, &result->signature))
        return OUTCOME_BAD;
    return result->rejected ? OUTCOME_SKIP : OUTCOME_OTHER;
}

static TriedCommand *tried_command(Trials *trials, Words words)
{
    Arena *arena = trials->arena;
    const char *line = shell_command(arena, words);
    TriedCommand command = {.words = words};
    if (!index_find(&trials->commands, line))
        index_add(arena, &trials->commands, line, ARENA_COPY(arena, command));
    return (TriedCommand *)index_find(&trials->commands, line);
}

/* `round` tells the runs of one command apart. It is part of the key in the journal. */
static Outcome try_once(Trials *trials, Words words, const char *round)
{
    Arena *arena = trials->arena;
    TriedCommand *command = tried_command(trials, words);
    const char *key =
        text_format(arena, "%s: %s", round, as_utf8(arena, shell_command(arena, words)));
    if (trials->is_aborted)
        return OUTCOME_SKIP;
    const TrialResult *known = index_find(&trials->done_by_key, key);
    const TrialResult *result = known ? known : trials->run(trials, command, key);
    trials->is_aborted = !result;
    if (!result)
        return OUTCOME_SKIP;
    trials->latest = *result;
    Outcome outcome = trials_classify(trials, result);
    if (known)
        return outcome;
    index_add(arena, &trials->done_by_key, key, result);
    *LIST_ADD(arena, &trials->done) = result;
    trials->verifications += trials->is_verifying;
    command->count.runs++;
    command->count.failures += outcome == OUTCOME_BAD;
    command->count.other_failures += outcome == OUTCOME_OTHER;
    if (outcome == OUTCOME_BAD)
        command->failure = result;
    return outcome;
}

Outcome trials_try(Trials *trials, Words command)
{
    const TrialResult *failure = tried_command(trials, command)->failure;
    if (failure) {
        trials->latest = *failure;
        return OUTCOME_BAD;
    }
    Outcome worst = OUTCOME_GOOD;
    TrialResult other = {0};
    for (long attempt = 1; attempt <= trials->attempts; attempt++) {
        Outcome outcome =
            try_once(trials, command, text_format(trials->arena, "search %ld", attempt));
        if (outcome == OUTCOME_BAD && !trials->has_failure) {
            trials->has_failure = true;
            trials->failure = trials->latest;
        }
        if (outcome == OUTCOME_OTHER) {
            worst = outcome;
            other = trials->latest;
        } else if (outcome != OUTCOME_GOOD) {
            return outcome;
        }
    }
    if (worst == OUTCOME_OTHER)
        trials->latest = other;
    return worst;
}

Outcome trials_try_split(Trials *trials, const SplitCommand *command)
{
    return trials_try(trials, split_command_words(trials->arena, command));
}

Outcome trials_verify(Trials *trials, Words command, size_t round)
{
    trials->is_verifying = true;
    Outcome outcome = try_once(
        trials, command, text_format(trials->arena, "verify %zu.%zu", trials->answers, round));
    trials->is_verifying = false;
    return outcome;
}

RunCount trials_count(Trials *trials, Words command)
{
    return tried_command(trials, command)->count;
}

void trials_ignore_first_release(Trials *trials)
{
    trials->ignores_first_release = true;
    trials->used_first_release = trials->has_failure = false;
    trials->done.count = trials->verifications = 0;
    trials->done_by_key = trials->commands = (Index){0};
}
