/* Implements the rows method. Rows may come in any order, and are paired by their key. */
#include "compare/table.h"

#include <math.h>
#include <string.h>

/* A place's number says which table it is in, and whether the row has a partner. */
enum { ONLY_EXPECTED, ONLY_ACTUAL, IN_BOTH };

static const char *name_row(Arena *arena, const void *tables, Place place)
{
    const Table *table = (const Table *)tables + (place.number == ONLY_ACTUAL);
    const char *name = text_format(arena, "row %zu", place_by_rank(table, place.text));
    Value key = row_value(table, place.text, table->comparer->key.items[0].index);
    if (place.number != IN_BOTH || !key.text)
        return name;
    return text_format(arena, "%s (%.*s)", name, key.length < 64 ? (int)key.length : 64, key.text);
}

static void pair_rows(TextComparer *text, Table *expected, Table *actual)
{
    SCOPED_ARENA(scratch);
    SwapAllowance swaps = swap_allowance(&scratch, expected);
    for (size_t i = 0, j = 0; i < expected->count && j < actual->count;) {
        const char *a = row_text(expected, i), *b = row_text(actual, j);
        int order = order_of_keys(text, a, b, text->comparer.rule->key_tolerance);
        if (!order) {
            Place place = {a, IN_BOTH};
            bool is_swap = take_swap(&swaps, a, b);
            expected->rows[i] |= ROW_PAIRED;
            actual->rows[j] |= ROW_PAIRED;
            text->comparer.result->swapped += is_swap;
            if (is_swap && !text->first_swap.place.text)
                text->first_swap.place = place;
            compare_values(text, place, a, b, is_swap ? text->swap_columns : (Columns){0});
        }
        i += order <= 0;
        j += order >= 0;
    }
}

/* The strongest are added first, since only the first few are shown. */
static void add_unpaired_rows(TextComparer *text, Table *table, size_t side)
{
    size_t unpaired = 0;
    for (size_t i = 0; i < table->count; i++)
        unpaired += !(table->rows[i] & ROW_PAIRED);
    if (unpaired > 1)
        table_sort_by_rank(table);
    for (size_t i = 0; i < table->count; i++) {
        if (table->rows[i] & ROW_PAIRED)
            continue;
        Finding finding = {.place = {row_text(table, i), side}, .size = INFINITY};
        *(side == ONLY_EXPECTED ? &finding.expected : &finding.actual) =
            whole_line(finding.place.text);
        add_finding(text, finding);
    }
}

static bool holds_only_an_end_marker(const Table *table)
{
    return table->count == 1 && !has_rank(table, row_text(table, 0)) &&
           !strpbrk(row_text(table, 0), "0123456789");
}

void compare_rows(TextComparer *text, char *expected, char *actual)
{
    SCOPED_ARENA(scratch);
    const Rule *rule = text->comparer.rule;
    Comparison *result = text->comparer.result;
    if (!text->key.count) {
        result->problem = "the rule has no key";
        return;
    }
    Table tables[] = {table_of(&scratch, text, expected), table_of(&scratch, text, actual)};
    FOR_EACH_ROW (table, tables) {
        if (rule->may_drop || rule->may_swap)
            table_sort_by_rank(table);
        table_sort_by_key(table);
        text->lines += table->count;
    }
    size_t compared = result->compared;
    pair_rows(text, &tables[0], &tables[1]);
    if (holds_only_an_end_marker(&tables[0]))
        result->compared = compared;
    for (size_t side = ONLY_EXPECTED; side <= ONLY_ACTUAL; side++) {
        drop_weakest_rows(&tables[side], result);
        add_unpaired_rows(text, &tables[side], side);
    }
    result->ignored_lines += tables[tables[1].ignored > tables[0].ignored].ignored;
    report_findings(text, name_row, tables);
}
