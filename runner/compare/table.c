#include "compare/table.h"

#include <stdlib.h>
#include <string.h>

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *(text += strspn(text, "\r\n")); text += strcspn(text, "\r\n"))
        count++;
    return count;
}

Table table_of(Arena *arena, const TextComparer *comparer, char *text)
{
    Table table = {comparer, text,
                   .rows = arena_alloc(arena, (count_lines(text) + 1) * sizeof(Row))};
    LineReader reader = {.rule = comparer->comparer.rule, .rest = text};
    for (const char *line; (line = next_line(&reader));)
        table.rows[table.count++] = (Row)(line - text);
    table.ignored = reader.ignored;
    return table;
}

static const char *text_of(const Table *table, const Row *row)
{
    return table->text + (*row & ~ROW_PAIRED);
}

const char *row_text(const Table *table, size_t index)
{
    return text_of(table, &table->rows[index]);
}

Value row_value(const Table *table, const char *row, size_t column)
{
    return value_at(read_values(table->comparer, row), column);
}

/* Numbers come before words. */
static int order_of_values(Value a, Value b, double tolerance)
{
    if (same_text(a, b))
        return 0;
    Number x, y;
    bool a_is_number = read_number(a, &x), b_is_number = read_number(b, &y);
    if (!a_is_number || !b_is_number)
        return a_is_number ? -1 : b_is_number ? 1 : order_of_texts(a, b);
    return tolerance > 0 && is_within(&x, &y, (Column){.absolute = tolerance})
               ? 0
               : number_order(&x, &y);
}

int order_of_keys(const TextComparer *comparer, const char *a, const char *b, double tolerance)
{
    ValueReader left = read_values(comparer, a), right = read_values(comparer, b);
    int order = 0;
    FOR_EACH (column, comparer->key)
        if (!order)
            order = order_of_values(value_at(left, column->index), value_at(right, column->index),
                                    tolerance);
    return order;
}

static int order_of_all_values(const TextComparer *comparer, const char *a, const char *b)
{
    ValueReader left = read_values(comparer, a), right = read_values(comparer, b);
    for (;;) {
        Value x = next_value(&left), y = next_value(&right);
        int order = order_of_values(x, y, 0);
        if (order || !x.text)
            return order;
    }
}

/* Rows that share a key are paired in the order of their values, the listed columns first. */
static int by_key(const void *left, const void *right, void *context)
{
    const Table *table = context;
    const char *a = text_of(table, left), *b = text_of(table, right);
    int spelling = strcmp(a, b), order = spelling ? order_of_keys(table->comparer, a, b, 0) : 0;
    FOR_EACH (column, table->comparer->columns)
        if (spelling && !order)
            order = order_of_values(row_value(table, a, column->index),
                                    row_value(table, b, column->index), 0);
    if (spelling && !order)
        order = order_of_all_values(table->comparer, a, b);
    return order ? order : spelling;
}

void table_sort_by_key(Table *table)
{
    qsort_r(table->rows, table->count, sizeof(Row), by_key, table);
}

bool read_rank(const Table *table, const char *row, Number *rank)
{
    long column = table->comparer->comparer.rule->rank;
    return column && read_number(row_value(table, row, (size_t)column - 1), rank);
}

bool has_rank(const Table *table, const char *row)
{
    return table->comparer->comparer.rule->rank ? read_rank(table, row, &(Number){0})
                                                : row_value(table, row, 1).text != NULL;
}

int order_of_ranks(const Table *table, const char *a, const char *b)
{
    Number x, y;
    int order = read_rank(table, a, &x) && read_rank(table, b, &y)
                    ? number_order(&y, &x)
                    : has_rank(table, b) - has_rank(table, a);
    return order ? order : (a > b) - (a < b);
}

static int by_rank(const void *left, const void *right, void *table)
{
    return order_of_ranks(table, text_of(table, left), text_of(table, right));
}

void table_sort_by_rank(Table *table)
{
    qsort_r(table->rows, table->count, sizeof(Row), by_rank, table);
    size_t ranked = table->count;
    while (ranked && !has_rank(table, row_text(table, ranked - 1)))
        ranked--;
    table->ranked = ranked;
    table->first_after_top_tenth = ranked ? row_text(table, ranked / 10) : NULL;
    table->first_of_bottom_fifth = ranked >= 5 ? row_text(table, ranked - ranked / 5) : NULL;
}

size_t place_by_rank(const Table *table, const char *row)
{
    size_t place = 1;
    for (size_t i = 0; i < table->count; i++)
        place += order_of_ranks(table, row_text(table, i), row) < 0;
    return place;
}
