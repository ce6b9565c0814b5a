/* Rounding can change which row is the last to make a list, and which of two templates wins a
 * candidate. Each allowance is bounded, and covers only what rounding could have done. */
#include "compare/table.h"

#include <sys/param.h>

SwapAllowance swap_allowance(Arena *arena, const Table *expected)
{
    Columns columns = expected->comparer->swap_columns;
    size_t bytes = (columns.count + 1) * sizeof(Number);
    SwapAllowance allowance = {
        expected, MIN((size_t)expected->comparer->comparer.rule->may_swap, expected->ranked / 20),
        arena_alloc(arena, bytes), arena_alloc(arena, bytes)};
    for (size_t c = 0; allowance.left && c < columns.count; c++) {
        Number *lowest = &allowance.lowest[c], *highest = &allowance.highest[c], number;
        for (size_t i = 0; i < expected->count; i++) {
            Value value = row_value(expected, row_text(expected, i), columns.items[c].index);
            if (!read_number(value, &number))
                continue;
            if (!lowest->end || number_order(&number, lowest) < 0)
                *lowest = number;
            if (!highest->end || number_order(&number, highest) > 0)
                *highest = number;
        }
    }
    return allowance;
}

/* A candidate that another template found differs in every parameter and has a slightly different
 * strength. It is more likely a fault if a parameter is unchanged or lies outside the list's range,
 * or if the strength is exactly the same. */
bool take_swap(SwapAllowance *allowance, const char *expected, const char *actual)
{
    const Table *table = allowance->expected;
    Columns columns = table->comparer->swap_columns;
    Number a, b;
    if (!allowance->left)
        return false;
    for (size_t c = 0; c < columns.count; c++) {
        size_t index = columns.items[c].index;
        if (!read_number(row_value(table, expected, index), &a) ||
            !read_number(row_value(table, actual, index), &b) ||
            is_within(&a, &b, column_at(table->comparer, index)) ||
            number_order(&b, &allowance->lowest[c]) < 0 ||
            number_order(&b, &allowance->highest[c]) > 0)
            return false;
    }
    if (!read_rank(table, expected, &a) || !read_rank(table, actual, &b) || !number_order(&a, &b) ||
        order_of_ranks(table, expected, table->first_after_top_tenth) < 0)
        return false;
    allowance->left--;
    return true;
}

static const char *weakest_paired_row(const Table *table)
{
    const char *weakest = NULL;
    for (size_t i = 0; i < table->count; i++) {
        const char *row = row_text(table, i);
        if (table->rows[i] & ROW_PAIRED && has_rank(table, row) &&
            (!weakest || order_of_ranks(table, row, weakest) > 0))
            weakest = row;
    }
    return weakest;
}

static bool holds_nan(const Table *table, const char *row)
{
    ValueReader reader = read_values(table->comparer, row);
    for (Value value; (value = next_value(&reader)).text;)
        if (is_nan(value) || is_infinity(value))
            return true;
    return false;
}

/* A row cannot have fallen off the end of the other list if it is clearly stronger than a row that
 * both lists have. Nor may a row drop if its commas can be read in two ways, since its rank is then
 * unknown. */
static bool may_drop(const Table *table, size_t index, const char *weakest_paired)
{
    const TextComparer *text = table->comparer;
    const char *row = row_text(table, index);
    if (table->rows[index] & ROW_PAIRED || !has_rank(table, row) || holds_nan(table, row) ||
        order_of_ranks(table, row, table->first_of_bottom_fifth) < 0)
        return false;
    Number rank, weakest_rank;
    if (!read_rank(table, row, &rank) || !read_rank(table, weakest_paired, &weakest_rank))
        return true;
    if (text->commas == COMMAS_UNKNOWN && !read_values(text, row).decimal_commas &&
        may_have_decimal_comma(row))
        return false;
    return number_order(&rank, &weakest_rank) <= 0 ||
           is_within(&weakest_rank, &rank, column_at(text, (size_t)text->comparer.rule->rank - 1));
}

/* Only rows in the weakest fifth may drop off, and they may be at most a tenth of all rows. So a
 * short list may lose none. */
void drop_weakest_rows(Table *table, Comparison *result)
{
    size_t allowed = MIN((size_t)table->comparer->comparer.rule->may_drop, table->ranked / 10);
    size_t count = 0;
    const char *weakest_paired = allowed ? weakest_paired_row(table) : NULL;
    for (size_t i = 0; weakest_paired && i < table->count; i++)
        count += may_drop(table, i, weakest_paired);
    if (!count || count > allowed)
        return;
    for (size_t i = 0; i < table->count; i++)
        if (may_drop(table, i, weakest_paired))
            table->rows[i] |= ROW_PAIRED;
    result->dropped += count;
}
