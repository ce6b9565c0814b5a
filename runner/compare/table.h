/* Holds the rows of a result. A row costs four bytes beside its text, so that large results fit in
 * memory. */
#pragma once

#include "compare/methods.h"

/* A row is the offset of its text. ROW_PAIRED is added once the other side has a row with the same
 * key. */
typedef uint32_t Row;
#define ROW_PAIRED (UINT32_C(1) << 31)

typedef struct {
    const TextComparer *comparer;
    const char *text;
    Row *rows;
    size_t count, ignored;
    /* `table_sort_by_rank` sets the rest. An end marker such as %DONE% is a row, but has no
     * rank. */
    size_t ranked;
    /* Each is NULL if there is no such row. */
    const char *first_after_top_tenth, *first_of_bottom_fifth;
} Table;

/* `text` is cut up in place. */
Table table_of(Arena *arena, const TextComparer *comparer, char *text);
const char *row_text(const Table *table, size_t index);
Value row_value(const Table *table, const char *row, size_t column);

void table_sort_by_key(Table *table);
/* Keys that are no further apart than `tolerance` are equal. The rows may come from two tables. */
int order_of_keys(const TextComparer *comparer, const char *a, const char *b, double tolerance);

void table_sort_by_rank(Table *table);
bool has_rank(const Table *table, const char *row);
/* Returns false if the rule names no rank column, or if the row has no number there. */
bool read_rank(const Table *table, const char *row, Number *rank);
/* Returns a negative number if `a` is the stronger row. */
int order_of_ranks(const Table *table, const char *a, const char *b);
/* The strongest row has place 1. */
size_t place_by_rank(const Table *table, const char *row);

/* allowances.c decides what may differ between the lists of two healthy runs. */
typedef struct {
    const Table *expected;
    size_t left;
    /* These give the expected list's range in each of the rule's swap_columns. */
    Number *lowest, *highest;
} SwapAllowance;

SwapAllowance swap_allowance(Arena *arena, const Table *expected);
/* Returns true if the two rows are one candidate that two different templates have found. That uses
 * up one of the swaps that the rule allows, and is false if none is left. */
bool take_swap(SwapAllowance *allowance, const char *expected, const char *actual);
/* Counts the unpaired rows that may drop off the bottom as dropped, and marks them as paired. */
void drop_weakest_rows(Table *table, Comparison *result);
