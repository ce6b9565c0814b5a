#include "report/comparison_report.h"

#include <math.h>

static json_t *differences_json(Arena *arena, const Difference *differences, size_t count)
{
    json_t *array = json_array();
    for (const Difference *difference = differences; difference < differences + count; difference++)
        if (difference->where)
            json_append(array, "{s:o s:o s:o s:o s:o}", "where", json_text(difference->where),
                        "expected", json_text(difference->expected), "actual",
                        json_text(difference->actual), "relative",
                        json_known_real(difference->size), "text",
                        json_text(difference_text(arena, difference)));
    return array;
}

static json_t *comparison_json(Arena *arena, const Comparison *comparison)
{
    const Difference *tolerated = comparison->tolerated;
    double largest = comparison->is_tolerance_unknown
                         ? NAN
                         : fmax(tolerated[BY_RELATIVE].size, tolerated[BY_ABSOLUTE].size);
    return json_pack(
        "{s:o s:s s:o s:b s:b s:o s:I s:I s:I s:o s:o s:o s:o}", "name",
        json_text(comparison->name), "method", comparison->method, "match",
        json_answer(comparison_matches(comparison)), "proves_nothing", proves_nothing(comparison),
        "may_differ_by_chance", comparison->may_differ_by_chance, "summary",
        json_text(comparison_sentence(arena, comparison)), "differences",
        (json_int_t)comparison->differing, "dropped", (json_int_t)comparison->dropped, "swapped",
        (json_int_t)comparison->swapped, "largest_tolerated", json_known_real(largest), "tolerated",
        differences_json(arena, tolerated, TOLERANCE_KINDS), "not_compared",
        json_words(uncompared_phrases(arena, comparison)), "worst",
        differences_json(arena, comparison->worst, WORST_KEPT));
}

json_t *comparisons_json(Arena *arena, Comparisons comparisons)
{
    json_t *array = json_array();
    FOR_EACH (comparison, comparisons)
        json_array_append_new(array, comparison_json(arena, comparison));
    return array;
}

void write_differences(Page *page, Comparisons comparisons)
{
    FOR_EACH (comparison, comparisons) {
        if (comparison->differing < 2)
            continue;
        page_line(page, "The worst differences in %s:", comparison->name);
        FOR_EACH_ROW (difference, comparison->worst)
            if (difference->where)
                page_line(page, "  %s", difference_text(page->arena, difference));
    }
}

static bool all_prove_nothing(Comparisons comparisons)
{
    bool all = comparisons.count;
    FOR_EACH (comparison, comparisons)
        all &= proves_nothing(comparison);
    return all;
}

const char *compare_json(Arena *arena, Comparisons comparisons)
{
    AUTO_JSON json_t *object = json_pack("{s:i s:o s:b s:o}", "format", 1, "match",
                                         json_answer(comparisons_match(comparisons)),
                                         "proves_nothing", all_prove_nothing(comparisons),
                                         "comparisons", comparisons_json(arena, comparisons));
    return json_render(arena, object);
}

const char *compare_text_report(Arena *arena, Comparisons comparisons)
{
    static const char *const verdicts[] = {
        [UNKNOWN] = "UNKNOWN: They could not be compared.", [NO] = "DIFFERENT", [YES] = "MATCH"};
    Page page = {.arena = arena};
    FOR_EACH (comparison, comparisons)
        page_line(&page, "%s.", comparison_sentence(arena, comparison));
    write_differences(&page, comparisons);
    Answer match = comparisons_match(comparisons);
    const char *tolerated = match == YES ? tolerance_summary(arena, comparisons) : NULL;
    if (tolerated)
        page_line(&page, "MATCH, but not exactly. %s", tolerated);
    else if (differ_only_by_chance(comparisons))
        page_line(&page, "UNKNOWN: They differ, as two sound runs may. If this core is known to "
                         "repeat its results, --exact makes that a failure.");
    else
        page_line(&page, "%s",
                  all_prove_nothing(comparisons) ? "EMPTY: They match, but that proves nothing."
                                                 : verdicts[match]);
    return buffer_text(&page.text);
}
