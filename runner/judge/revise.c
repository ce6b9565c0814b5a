/* Revises a verdict by what is learnt after the run. No revision turns a failure into a pass. */
#include "judge/assessment.h"

const Verdict *verdict_with_comparisons(Arena *arena, const Verdict *verdict,
                                        Comparisons comparisons)
{
    Assessment assessment = {.arena = arena, .verdict = *verdict};
    assessment.verdict.comparisons = comparisons;
    if (!comparisons.count)
        add_unknown_check(&assessment, "expected", true,
                          "a result is expected, but the task has none of that name to compare");
    bool has_proved_match = false;
    FOR_EACH (comparison, comparisons) {
        has_proved_match |= !proves_nothing(comparison);
        const char *name = text_format(arena, "expected:%s", comparison->name);
        const char *sentence = comparison_sentence(arena, comparison);
        Answer matches = comparison_matches(comparison);
        if (matches == UNKNOWN || proves_nothing(comparison))
            add_unknown_check(&assessment, name, matches == UNKNOWN, "%s", sentence);
        else
            add_check(&assessment, name, matches == YES ? CAUSE_OK : CAUSE_RESULT_DIFFERS, "%s",
                      sentence);
        if (proves_nothing(comparison) || (matches == YES && comparison->has_nan))
            add_warning(&assessment, "%s", sentence);
    }
    decide_by_checks(&assessment);
    Verdict *revised = ARENA_COPY(arena, assessment.verdict);
    if (revised->cause == CAUSE_NO_EVIDENCE && differ_only_by_chance(comparisons) &&
        !revised->next_step)
        revised->next_step =
            "To judge the run without a comparison, add --expect none. If this core is known to "
            "repeat its results, --exact makes a difference a failure.";
    const char *tolerated = tolerance_summary(arena, comparisons);
    if (revised->cause == CAUSE_OK && (tolerated || has_proved_match))
        revised->summary =
            text_format(arena, "%s %s", revised->summary,
                        tolerated ? tolerated : "Its results match the expected ones.");
    return revised;
}

const Verdict *verdict_with_error(Arena *arena, const Verdict *verdict, const Error *error)
{
    Verdict revised = *verdict;
    const char *text = text_copy(arena, error->text);
    if (cause_verdict(verdict->cause) == VERDICT_PASS) {
        revised.cause = error->cause;
        revised.summary = text;
    } else {
        words_add(arena, &revised.warnings, text);
    }
    return ARENA_COPY(arena, revised);
}

const Verdict *verdict_with_warnings(Arena *arena, const Verdict *verdict, Words warnings)
{
    Verdict revised = *verdict;
    words_extend(arena, &revised.warnings, warnings);
    return ARENA_COPY(arena, revised);
}

/* The results were compared when the run ended. Any differences that were tolerated then must be
 * mentioned again. */
static void repeat_earlier_comparisons(Arena *arena, const json_t *earlier, Verdict *verdict)
{
    Words repeated = {0};
    FOR_EACH_JSON (check, json_at(earlier, "checks")) {
        const char *detail = json_text_at(check, "detail");
        if (!starts_with(json_text_at(check, "name"), "expected:"))
            continue;
        *LIST_ADD(arena, &verdict->checks) = (Check){
            json_member_text(arena, check, "name"), text_format(arena, "when it ran, %s", detail),
            json_is_true(json_at(check, "ok")) ? CHECK_PASSED : CHECK_UNKNOWN, CAUSE_OK, false};
        words_format(arena, &repeated, "%s", detail);
    }
    if (repeated.count)
        verdict->summary = text_format(arena, "%s When it ran, %s.", verdict->summary,
                                       words_join(arena, repeated, "; "));
}

/* Watching a run shows more than its files do, so the files cannot overturn an earlier failure. */
const Verdict *verdict_with_earlier_report(Arena *arena, const Verdict *verdict,
                                           const json_t *report)
{
    Verdict revised = *verdict;
    const char *summary = json_member_text(arena, report, "summary");
    Cause cause;
    if (!summary || !cause_from_word(json_member_text(arena, report, "cause"), &cause)) {
        cause = CAUSE_NO_EVIDENCE;
        summary = "This run has no report: it is still going, or boinc-replay was killed.";
    }
    if (cause != CAUSE_OK || verdict->cause == CAUSE_NO_EVIDENCE) {
        revised.cause = cause;
        revised.summary = summary;
        revised.checks = (Checks){0};
        revised.next_step = revised.next_options = NULL;
    }
    if (revised.cause == CAUSE_OK)
        repeat_earlier_comparisons(arena, report, &revised);
    return ARENA_COPY(arena, revised);
}
