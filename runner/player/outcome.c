#include "player/outcome.h"

static const char *const kind_words[] = {[MISMATCH_ORDER] = "order",
                                         [MISMATCH_ROUNDING] = "rounding",
                                         [MISMATCH_ROUNDING_ON_SAME_DRIVER] =
                                             "rounding-on-same-driver",
                                         [MISMATCH_VALUES] = "values"};

static json_t *mismatch_json(MismatchKind kind, const Mismatch *mismatch)
{
    return json_pack("{s:s s:I s:I s:I s:o s:o s:o s:o s:b}", "kind", kind_words[kind], "count",
                     (json_int_t)mismatch->count, "read_back", (json_int_t)mismatch->read,
                     "after_launch", (json_int_t)mismatch->launch, "kernel",
                     json_text(mismatch->kernel), "buffer", json_text(mismatch->buffer), "text",
                     json_text(mismatch->text), "values", json_words(mismatch->values),
                     "follows_atomics", mismatch->follows_atomics);
}

json_t *outcome_json(const PlayOutcome *outcome)
{
    json_t *mismatches = json_array();
    for (MismatchKind kind = MISMATCH_KINDS; kind--;)
        if (outcome->mismatches[kind].count)
            json_array_append_new(mismatches, mismatch_json(kind, &outcome->mismatches[kind]));
    return json_pack("{s:b s:o s:o s:b s:o s:o s:b s:I s:I s:I s:I s:I s:o s:o s:o}", "reached_end",
                     outcome->reached_end, "stop", json_text(outcome->stop_text), "build_log",
                     json_text(outcome->build_log), "call_failed", outcome->has_failed, "platform",
                     json_text(outcome->platform), "device", json_text(outcome->device),
                     "recorded_device", outcome->is_recorded_device, "compared",
                     (json_int_t)outcome->compared, "uncompared", (json_int_t)outcome->uncompared,
                     "last_compared_launch", (json_int_t)outcome->last_compared_launch,
                     "failed_again", (json_int_t)outcome->failed_again, "failed_only_for_app",
                     (json_int_t)outcome->failed_only_for_app, "work_failed_again",
                     json_text(outcome->work_failed_again), "differences", mismatches, "remarks",
                     json_words(outcome->remarks));
}

static uint64_t count_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static const char *text_at(Arena *arena, const json_t *object, const char *key)
{
    return text_copy(arena, json_text_at(object, key));
}

static bool parse_mismatch(Arena *arena, const json_t *object, PlayOutcome *outcome)
{
    size_t kind = 0;
    while (kind < MISMATCH_KINDS && !text_equal(kind_words[kind], json_text_at(object, "kind")))
        kind++;
    if (kind == MISMATCH_KINDS)
        return false;
    outcome->mismatches[kind] =
        (Mismatch){.count = count_at(object, "count"),
                   .read = count_at(object, "read_back"),
                   .launch = count_at(object, "after_launch"),
                   .kernel = text_at(arena, object, "kernel"),
                   .buffer = text_at(arena, object, "buffer"),
                   .text = text_at(arena, object, "text"),
                   .values = words_of_json(arena, json_at(object, "values")),
                   .follows_atomics = json_is_true(json_at(object, "follows_atomics"))};
    return outcome->mismatches[kind].count;
}

const PlayOutcome *outcome_parse(Arena *arena, const char *text)
{
    AUTO_JSON json_t *object = json_parse(OUTCOME_FILE, text, IGNORED_ERROR);
    if (!json_is_array(json_at(object, "differences")))
        return NULL;
    PlayOutcome outcome = {.reached_end = json_is_true(json_at(object, "reached_end")),
                           .stop_text = text_at(arena, object, "stop"),
                           .build_log = text_at(arena, object, "build_log"),
                           .has_failed = json_is_true(json_at(object, "call_failed")),
                           .platform = text_at(arena, object, "platform"),
                           .device = text_at(arena, object, "device"),
                           .is_recorded_device = json_is_true(json_at(object, "recorded_device")),
                           .compared = count_at(object, "compared"),
                           .uncompared = count_at(object, "uncompared"),
                           .last_compared_launch = count_at(object, "last_compared_launch"),
                           .failed_again = count_at(object, "failed_again"),
                           .failed_only_for_app = count_at(object, "failed_only_for_app"),
                           .work_failed_again = text_at(arena, object, "work_failed_again"),
                           .remarks = words_of_json(arena, json_at(object, "remarks"))};
    FOR_EACH_JSON (mismatch, json_at(object, "differences"))
        if (!parse_mismatch(arena, mismatch, &outcome))
            return NULL;
    return ARENA_COPY(arena, outcome);
}

int outcome_exit_status(const PlayOutcome *outcome)
{
    if (outcome->has_failed || outcome->mismatches[MISMATCH_VALUES].count ||
        outcome->mismatches[MISMATCH_ROUNDING_ON_SAME_DRIVER].count)
        return cause_exit_status(CAUSE_RESULT_DIFFERS);
    return outcome->reached_end ? 0 : cause_exit_status(CAUSE_NO_EVIDENCE);
}
