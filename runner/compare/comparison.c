#include "compare/comparison.h"

#include <math.h>

Answer comparison_matches(const Comparison *comparison)
{
    return comparison->differing ? NO : comparison->problem ? UNKNOWN : YES;
}

bool proves_nothing(const Comparison *comparison)
{
    return comparison_matches(comparison) == YES && !comparison->compared;
}

Answer comparisons_match(Comparisons comparisons)
{
    Answer answer = comparisons.count ? YES : UNKNOWN;
    FOR_EACH (comparison, comparisons) {
        if (comparison_matches(comparison) == NO)
            return NO;
        answer = comparison->problem ? UNKNOWN : answer;
    }
    return answer;
}

bool differ_only_by_chance(Comparisons comparisons)
{
    bool any = false;
    FOR_EACH (comparison, comparisons)
        any |= comparison->may_differ_by_chance;
    return any && comparisons_match(comparisons) == UNKNOWN;
}

const char *difference_text(Arena *arena, const Difference *difference)
{
    if (!difference->actual)
        return text_format(arena, "%s is missing: %s", difference->where, difference->expected);
    if (!difference->expected)
        return text_format(arena, "%s is not expected: %s", difference->where, difference->actual);
    return text_format(
        arena, "%s is %s, not %s%s", difference->where, difference->actual, difference->expected,
        isfinite(difference->size) ? text_format(arena, " (%.3g %% off)", 100 * difference->size)
                                   : "");
}

static const char *amount_text(Arena *arena, const Difference *difference, int kind)
{
    double amount = kind == BY_RELATIVE ? 100 * difference->size : difference->distance;
    return text_format(arena, "%.*g%s", amount < 10 ? 2 : 4, amount,
                       kind == BY_RELATIVE ? " %" : "");
}

/* The list is empty if the values are the same. */
static Words tolerated_phrases(Arena *arena, const Comparison *comparison)
{
    Words phrases = {0};
    for (int kind = 0; kind < TOLERANCE_KINDS; kind++) {
        const Difference *largest = &comparison->tolerated[kind];
        if (largest->where)
            words_format(arena, &phrases, "within %s%s (%s is %s, not %s)",
                         amount_text(arena, largest, kind), kind == BY_ABSOLUTE ? " absolute" : "",
                         largest->where, largest->actual, largest->expected);
    }
    if (comparison->dropped)
        words_format(arena, &phrases, "less %zu row%s at the bottom", comparison->dropped,
                     plural(comparison->dropped));
    if (comparison->swapped)
        words_format(arena, &phrases, "with %zu row%s from another template (%s%s)",
                     comparison->swapped, plural(comparison->swapped), comparison->first_swapped,
                     comparison->swapped > 1 ? " is one" : "");
    if (comparison->is_tolerance_unknown && !comparison->differing)
        words_add(arena, &phrases, "though the bytes differ");
    return phrases;
}

Words uncompared_phrases(Arena *arena, const Comparison *comparison)
{
    Words phrases = {0}, columns = {0};
    for (int index = 0; index < 64; index++)
        if (comparison->columns_left_out >> index & 1)
            words_format(arena, &columns, "%d%s", index + 1, index == 63 ? " or later" : "");
    if (columns.count)
        words_format(arena, &phrases, "column%s %s", plural(columns.count),
                     words_join(arena, columns, ", "));
    if (comparison->ignored_lines)
        words_format(arena, &phrases, "%zu ignored line%s", comparison->ignored_lines,
                     plural(comparison->ignored_lines));
    if (comparison->members_left_out.count)
        words_add(arena, &phrases, words_join(arena, comparison->members_left_out, ", "));
    return phrases;
}

const char *tolerance_summary(Arena *arena, Comparisons comparisons)
{
    Difference largest[TOLERANCE_KINDS] = {0};
    size_t dropped = 0, swapped = 0;
    bool by_validator = false;
    FOR_EACH (comparison, comparisons) {
        const Difference *relative = &comparison->tolerated[BY_RELATIVE],
                         *absolute = &comparison->tolerated[BY_ABSOLUTE];
        if (relative->where && relative->size >= largest[BY_RELATIVE].size)
            largest[BY_RELATIVE] = *relative;
        if (absolute->where && absolute->distance >= largest[BY_ABSOLUTE].distance)
            largest[BY_ABSOLUTE] = *absolute;
        dropped += comparison->dropped;
        swapped += comparison->swapped;
        by_validator |= comparison->is_tolerance_unknown;
    }
    Words parts = {0};
    for (int kind = 0; kind < TOLERANCE_KINDS; kind++)
        if (largest[kind].where)
            words_format(arena, &parts, "%sdifferences of up to %s",
                         kind == BY_ABSOLUTE ? "absolute " : "",
                         amount_text(arena, &largest[kind], kind));
    if (dropped)
        words_format(arena, &parts, "%zu dropped row%s", dropped, plural(dropped));
    if (swapped)
        words_format(arena, &parts, "%zu row%s from another template", swapped, plural(swapped));
    if (by_validator)
        words_add(arena, &parts, "differences that a validator accepts");
    return parts.count ? text_format(arena, "Tolerated: %s.", words_join(arena, parts, ", "))
                       : NULL;
}

const char *comparison_sentence(Arena *arena, const Comparison *comparison)
{
    const char *name = comparison->name;
    if (comparison->differing)
        return text_format(arena, "%s differs in %zu place%s: %s%s", name, comparison->differing,
                           plural(comparison->differing), difference_text(arena, comparison->worst),
                           comparison->has_doubtful_commas
                               ? "; commas were read both as decimal marks and as separators, "
                                 "since the rule has no \"decimal\""
                               : "");
    if (comparison->may_differ_by_chance)
        return text_format(arena, "%s is not the expected one, but that proves no fault: %s", name,
                           comparison->problem);
    if (comparison->problem)
        return text_format(arena, "%s could not be compared: %s", name, comparison->problem);
    Words parts = {0}, uncompared = uncompared_phrases(arena, comparison);
    if (proves_nothing(comparison))
        words_format(arena, &parts, "%s is empty on both sides, which proves nothing", name);
    else
        words_format(arena, &parts, "%s matches by the %s rule", name, comparison->method);
    words_extend(arena, &parts, tolerated_phrases(arena, comparison));
    if (comparison->has_nan)
        words_add(arena, &parts, "but both hold NaN or infinity");
    return text_format(arena, "%s%s%s", words_join(arena, parts, ", "),
                       uncompared.count ? "; not compared: " : "",
                       words_join(arena, uncompared, " and "));
}
