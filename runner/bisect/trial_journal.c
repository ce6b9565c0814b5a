#include "bisect/trial_journal.h"

#include <math.h>

json_t *bisect_journal_header(Arena *arena, const BisectRequest *request, Words command)
{
    Words words = words_copy(arena, command);
    words_extend(arena, &words, request->builds);
    words_extend(arena, &words, request->drivers);
    words_format(arena, &words, "range %ld..%ld", request->range.good, request->range.bad);
    return json_pack("{s:i s:o}", "format", 1, "bisect", json_words(words));
}

json_t *bisect_journal_line(const char *key, const char *fingerprint, const TrialResult *result,
                            Outcome outcome)
{
    const FailureSignature *signature = &result->signature;
    return json_pack(
        "{s:I s:o s:s s:s s:s s:s s:o s:o s:o s:o s:o s:o s:o s:b s:b s:f s:f s:f s:f s:o}",
        "trial", (json_int_t)result->number, "key", json_text(key), "fingerprint", fingerprint,
        "outcome", outcome_word(outcome), "cause", cause_word(signature->cause), "phase",
        signature->phase, "module", json_text(signature->module), "function",
        json_text(signature->function), "code", json_text(signature->code), "reason",
        json_text(signature->reason), "summary", json_text(result->summary), "next_step",
        json_text(result->next_step), "next_options", json_text(result->next_options), "rejected",
        result->rejected, "got_past", result->got_past, "fraction_done", result->fraction_done,
        "startup_seconds", result->startup_seconds, "longest_quiet", result->longest_quiet,
        "seconds", result->seconds, "injected", json_words(result->injected));
}

static bool read_result(Arena *arena, const char *directory, json_t *line, JournalEntry *entry)
{
    (void)directory;
    int number, rejected, got_past;
    json_t *injected;
    TrialResult result = {
        .signature = {.phase = json_member_text(arena, line, "phase"),
                      .module = json_member_text(arena, line, "module"),
                      .function = text_copy(arena, json_text_at(line, "function")),
                      .code = text_copy(arena, json_text_at(line, "code")),
                      .reason = text_copy(arena, json_text_at(line, "reason"))},
        .next_step = json_member_text(arena, line, "next_step"),
        .next_options = json_member_text(arena, line, "next_options"),
        .summary = json_member_text(arena, line, "summary"),
        .seconds = fmax(json_number_at(line, "seconds"), 0)};
    if (json_unpack(line, "{s:i s:b s:b s:F s:F s:F s:o}", "trial", &number, "rejected", &rejected,
                    "got_past", &got_past, "fraction_done", &result.fraction_done,
                    "startup_seconds", &result.startup_seconds, "longest_quiet",
                    &result.longest_quiet, "injected", &injected) ||
        !cause_from_word(json_text_at(line, "cause"), &result.signature.cause))
        return false;
    result.number = (size_t)number;
    result.rejected = rejected;
    result.got_past = got_past;
    result.injected = words_of_json(arena, injected);
    entry->key = json_member_text(arena, line, "key");
    entry->result = ARENA_COPY(arena, result);
    return number > 0 && entry->key && result.signature.phase && result.signature.module &&
           result.summary;
}

const JournalFormat bisect_journal = {"a trial", journal_check_same_header, read_result};
