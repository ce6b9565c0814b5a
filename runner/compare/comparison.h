/* Does a result match the expected one, and if not, where is it worst? */
#pragma once

#include "task/rule.h"

enum { WORST_KEPT = 5 };

typedef struct {
    const char *where;
    const char *expected, *actual; /* NULL where that side has nothing */
    double size;                   /* relative; INFINITY if it is not one of degree */
} Difference;

typedef struct {
    const char *name, *method;
    const char *problem; /* why it could not be compared, or NULL */
    size_t compared, differing, dropped;
    bool has_nan;
    double largest;               /* relative difference among the values that matched */
    Difference worst[WORST_KEPT]; /* the largest first; `where` is NULL past the last */
} Comparison;

typedef LIST(Comparison) Comparisons;

/* comparison.c */
Answer comparison_matches(const Comparison *comparison);
/* It matches, but only because there is nothing in either. */
bool proves_nothing(const Comparison *comparison);
const char *comparison_sentence(Arena *arena, const Comparison *comparison);
const char *difference_text(Arena *arena, const Difference *difference);
/* NO if any differs, and else UNKNOWN if any could not be compared or there are none. */
Answer comparisons_match(Comparisons comparisons);

/* files.c. Either file may be absent, or gzip or zip. */
Comparison compare_files(Arena *arena, const Rule *rule, const char *name, const char *expected,
                         const char *actual);
