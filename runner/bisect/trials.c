#include "bisect/trials.h"

#include "base/escape.h"
#include "base/journal.h"
#include "base/path.h"

const char *outcome_word(Outcome outcome)
{
    static const char *const words[] = {"good", "bad", "other", "skipped", "aborted"};
    return words[outcome];
}

static const char *journal_path(const Trials *trials)
{
    return path_join(trials->arena, trials->directory, JOURNAL_FILE);
}

static bool read_trial(Trials *trials, json_t *entry)
{
    Arena *arena = trials->arena;
    const char *key, *cause, *phase, *module, *summary;
    int rejected, got_past;
    json_t *injected;
    TrialResult result = {0};
    if (json_unpack(entry, "{s:s s:s s:s s:s s:s s:b s:b s:F s:F s:F s:o}", "key", &key, "cause",
                    &cause, "phase", &phase, "module", &module, "summary", &summary, "rejected",
                    &rejected, "got_past", &got_past, "fraction_done", &result.fraction_done,
                    "startup_seconds", &result.startup_seconds, "longest_quiet",
                    &result.longest_quiet, "injected", &injected) ||
        !cause_from_word(cause, &result.cause))
        return false;
    result.phase = text_copy(arena, phase);
    result.module = text_copy(arena, module);
    result.summary = text_copy(arena, summary);
    result.rejected = rejected;
    result.got_past = got_past;
    for (size_t i = 0; json_is_string(json_array_get(injected, i)); i++)
        words_add(arena, &result.injected,
                  text_copy(arena, json_string_value(json_array_get(injected, i))));
    *LIST_ADD(arena, &trials->done) = (Trial){text_copy(arena, key), result};
    return true;
}

static bool write_trial(Trials *trials, const Trial *trial, Outcome outcome)
{
    const TrialResult *result = &trial->result;
    AUTO_JSON json_t *entry =
        json_pack("{s:I s:o s:s s:s s:s s:o s:o s:b s:b s:f s:f s:f s:o}", "trial",
                  (json_int_t)trials->done.count, "key", json_text(trial->key), "outcome",
                  outcome_word(outcome), "cause", cause_word(result->cause), "phase", result->phase,
                  "module", json_text(result->module), "summary", json_text(result->summary),
                  "rejected", result->rejected, "got_past", result->got_past, "fraction_done",
                  result->fraction_done, "startup_seconds", result->startup_seconds,
                  "longest_quiet", result->longest_quiet, "injected", json_words(result->injected));
    return journal_append(journal_path(trials), entry, &trials->error);
}

bool trials_open(Trials *trials, Words command, Error *error)
{
    const char *path = journal_path(trials);
    AUTO_JSON json_t *heading = json_pack("{s:i s:o}", "format", 1, "bisect", json_words(command));
    AUTO_JSON json_t *entries = journal_read(path, error);
    if (!entries)
        return false;
    if (!json_array_size(entries))
        return journal_append(path, heading, error);
    if (!json_equal(heading, json_array_get(entries, 0)))
        return FAIL(error, CAUSE_USAGE, "%s is that of another command; choose another --out",
                    path);
    for (size_t i = 1; i < json_array_size(entries); i++) {
        /* Its trials may be out of date, and only an interrupted search has to trust them. */
        if (json_object_get(json_array_get(entries, i), "finished"))
            return FAIL(error, CAUSE_USAGE, "the bisect in %s has finished; choose another --out",
                        trials->directory);
        if (!read_trial(trials, json_array_get(entries, i)))
            return FAIL(error, CAUSE_BAD_INPUT, "%s:%zu: this is not a trial", path, i + 1);
    }
    return true;
}

bool trials_close(Trials *trials, Error *error)
{
    AUTO_JSON json_t *entry = json_pack("{s:b}", "finished", true);
    return journal_append(journal_path(trials), entry, error);
}

static bool fails_alike(const TrialResult *a, const TrialResult *b)
{
    bool comparable = *a->module && *b->module;
    return a->cause == b->cause && text_equal(a->phase, b->phase) &&
           (!comparable || text_equal(a->module, b->module));
}

static Outcome classify(const Trials *trials, const TrialResult *result)
{
    VerdictKind kind = cause_verdict(result->cause);
    if (kind == VERDICT_PASS || result->got_past)
        return OUTCOME_GOOD;
    if (kind == VERDICT_ERROR)
        return OUTCOME_SKIP;
    if (!trials->has_failure || fails_alike(result, &trials->failure))
        return OUTCOME_BAD;
    return result->rejected ? OUTCOME_SKIP : OUTCOME_OTHER;
}

static Outcome try_once(Trials *trials, Words command, const char *key)
{
    Arena *arena = trials->arena;
    FOR_EACH (trial, trials->done) {
        if (text_equal(trial->key, key)) {
            trials->latest = trial->result;
            return classify(trials, &trials->latest);
        }
    }
    const char *out =
        text_format(arena, "%s/trial-%03zu", trials->directory, trials->done.count + 1);
    Trial trial = {key, trials->run(arena, trials, command, out)};
    trials->latest = trial.result;
    if (trial.result.cause == CAUSE_INTERRUPTED || trial.result.cause == CAUSE_SYSTEM_ERROR) {
        error_set(&trials->error, trial.result.cause, "%s", trial.result.summary);
        return OUTCOME_ABORT;
    }
    Outcome outcome = classify(trials, &trial.result);
    *LIST_ADD(arena, &trials->done) = trial;
    trials->announce(trials, command, outcome, &trial.result);
    return write_trial(trials, &trial, outcome) ? outcome : OUTCOME_ABORT;
}

Outcome trials_try(Trials *trials, Words command, const char *round)
{
    Arena *arena = trials->arena;
    const char *line = as_utf8(arena, shell_command(arena, command));
    Outcome worst = OUTCOME_GOOD;
    for (long attempt = 1; attempt <= trials->attempts; attempt++) {
        Outcome outcome =
            try_once(trials, command, text_format(arena, "%s %ld: %s", round, attempt, line));
        if (outcome == OUTCOME_BAD && !trials->has_failure) {
            trials->has_failure = true;
            trials->failure = trials->latest;
        }
        if (outcome == OUTCOME_OTHER)
            worst = outcome;
        else if (outcome != OUTCOME_GOOD)
            return outcome;
    }
    return worst;
}
