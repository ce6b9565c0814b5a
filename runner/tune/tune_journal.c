#include "tune/tune_journal.h"

#include <math.h>

static const struct {
    const char *name;
    size_t offset;
} figures[] = {
    {"rate", offsetof(Measurement, rate)},
    {"overhead", offsetof(Measurement, overhead)},
    {"spread", offsetof(Measurement, spread)},
    {"cores", offsetof(Measurement, cores)},
    {"watts", offsetof(Measurement, watts)},
    {"longest_quiet", offsetof(Measurement, longest_quiet)},
    {"resident_bytes", offsetof(Measurement, resident_bytes)},
    {"card_share", offsetof(Measurement, card_share)},
    {"free_card_share", offsetof(Measurement, free_card_share)},
    {"seconds", offsetof(Measurement, seconds)},
};

json_t *tune_journal_header(Words identity)
{
    return json_pack("{s:i s:o}", "format", 1, "tune", json_words(identity));
}

json_t *trial_line(const char *key, const char *fingerprint, const Measurement *measurement)
{
    json_t *line = json_pack(
        "{s:o s:o s:s s:o s:o s:o s:b s:I}", "trial", json_text(key), "fingerprint",
        json_text(fingerprint), "cause", cause_word(measurement->cause), "summary",
        json_text(measurement->summary), "run_directory", json_text(measurement->run_directory),
        "results_match", json_answer(measurement->results_match), "left_results",
        measurement->left_results, "finished_tasks", (json_int_t)measurement->finished);
    FOR_EACH_ROW (figure, figures)
        json_object_set_new(
            line, figure->name,
            json_known_real(*(const double *)((const char *)measurement + figure->offset)));
    return line;
}

static bool read_result(Arena *arena, const char *directory, json_t *line, JournalEntry *entry)
{
    (void)directory;
    const json_t *match = json_at(line, "results_match");
    json_int_t finished = json_integer_value(json_at(line, "finished_tasks"));
    Measurement measurement = {.summary = json_member_text(arena, line, "summary"),
                               .run_directory = json_member_text(arena, line, "run_directory"),
                               .results_match = json_is_true(match)    ? YES
                                                : json_is_false(match) ? NO
                                                                       : UNKNOWN,
                               .left_results = json_is_true(json_at(line, "left_results")),
                               .finished = finished};
    FOR_EACH_ROW (figure, figures)
        *(double *)((char *)&measurement + figure->offset) = json_number_at(line, figure->name);
    entry->key = json_member_text(arena, line, "trial");
    if (!entry->key || finished < 0 || finished > INT32_MAX ||
        !cause_from_word(json_text_at(line, "cause"), &measurement.cause))
        return false;
    entry->result = ARENA_COPY(arena, measurement);
    bool needs_summary = measurement.cause != CAUSE_OK || measurement.results_match == NO;
    return (measurement.summary || !needs_summary) && measurement.seconds >= 0 &&
           (measurement.cause != CAUSE_OK ||
            (measurement.rate > 0 && measurement.overhead >= 0 && measurement.spread >= 0));
}

const JournalFormat tune_journal = {"a trial of tune", journal_check_same_header, read_result};
