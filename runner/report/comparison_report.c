#include "report/comparison_report.h"

static json_t *worst_json(Arena *arena, const Comparison *comparison)
{
    json_t *array = json_array();
    FOR_EACH_ROW (difference, comparison->worst)
        if (difference->where)
            json_array_append_new(array, json_pack("{s:o s:o s:o s:o s:o}", "where",
                                                   json_text(difference->where), "expected",
                                                   json_text(difference->expected), "actual",
                                                   json_text(difference->actual), "relative",
                                                   json_known_real(difference->size), "text",
                                                   json_text(difference_text(arena, difference))));
    return array;
}

json_t *comparisons_json(Arena *arena, Comparisons comparisons)
{
    json_t *array = json_array();
    FOR_EACH (comparison, comparisons)
        json_array_append_new(array,
                              json_pack("{s:o s:s s:o s:b s:o s:I s:I s:o s:o}", "name",
                                        json_text(comparison->name), "method", comparison->method,
                                        "match", json_answer(comparison_matches(comparison)),
                                        "proves_nothing", proves_nothing(comparison), "summary",
                                        json_text(comparison_sentence(arena, comparison)),
                                        "differences", (json_int_t)comparison->differing, "dropped",
                                        (json_int_t)comparison->dropped, "largest_tolerated",
                                        json_known_real(comparison->largest), "worst",
                                        worst_json(arena, comparison)));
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
    page_line(&page, "%s",
              all_prove_nothing(comparisons) ? "EMPTY: They match, but that proves nothing."
                                             : verdicts[comparisons_match(comparisons)]);
    return buffer_text(&page.text);
}
