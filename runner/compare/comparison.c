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

const char *comparison_sentence(Arena *arena, const Comparison *comparison)
{
    const char *name = comparison->name;
    if (comparison->differing)
        return text_format(arena, "%s differs in %zu place%s: %s", name, comparison->differing,
                           plural(comparison->differing),
                           difference_text(arena, comparison->worst));
    if (comparison->problem)
        return text_format(arena, "%s could not be compared: %s", name, comparison->problem);
    if (proves_nothing(comparison))
        return text_format(arena, "%s is empty on both sides, which proves nothing", name);
    Words parts = {0};
    words_format(arena, &parts, "%s matches by the %s rule", name, comparison->method);
    if (comparison->largest > 0)
        words_format(arena, &parts, "within %.2g %%", 100 * comparison->largest);
    if (comparison->dropped)
        words_format(arena, &parts, "less %zu row%s at the bottom", comparison->dropped,
                     plural(comparison->dropped));
    if (comparison->has_nan)
        words_add(arena, &parts, "but both hold NaN");
    return words_join(arena, parts, ", ");
}
