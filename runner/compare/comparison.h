/* Decides whether a result matches the expected one, and describes the worst differences. */
#pragma once

#include "task/rule.h"

#include <stdint.h>

enum { WORST_KEPT = 5 };
/* These say which tolerance let a difference pass. They are reported separately, because a relative
 * difference says little about a value that is close to 0. */
enum { BY_RELATIVE, BY_ABSOLUTE, TOLERANCE_KINDS };

typedef struct {
    const char *where;
    const char *expected, *actual; /* Each is NULL if that side has nothing there. */
    double size;     /* This is the relative difference of two numbers, and otherwise INFINITY. */
    double distance; /* This is the absolute difference of two numbers. */
} Difference;

typedef struct {
    const char *name, *method;
    const char *problem; /* This says why the results could not be compared, or is NULL. */
    size_t compared, differing, dropped, swapped, ignored_lines;
    const char *first_swapped;
    /* Each column has a bit. The last bit stands for all later columns too. */
    uint64_t columns_left_out;
    Words members_left_out;
    bool may_differ_by_chance; /* That is then the `problem`. */
    bool has_nan, has_doubtful_commas;
    bool is_tolerance_unknown; /* A validator judged results whose bytes differ. */
    /* This holds the largest of each kind. `where` is NULL if there is none. */
    Difference tolerated[TOLERANCE_KINDS];
    /* The largest comes first. `where` is NULL in the unused entries. */
    Difference worst[WORST_KEPT];
} Comparison;

typedef LIST(Comparison) Comparisons;

/* comparison.c */
Answer comparison_matches(const Comparison *comparison);
/* Returns true if the results match only because both are empty. */
bool proves_nothing(const Comparison *comparison);
const char *comparison_sentence(Arena *arena, const Comparison *comparison);
/* Returns true if a result differs, and none does so in a way that proves a fault. */
bool differ_only_by_chance(Comparisons comparisons);
/* Describes the columns, lines and members that the rule left out. */
Words uncompared_phrases(Arena *arena, const Comparison *comparison);
/* Returns one sentence about all the results, or NULL if nothing was tolerated. */
const char *tolerance_summary(Arena *arena, Comparisons comparisons);
const char *difference_text(Arena *arena, const Difference *difference);
/* Returns NO if any result differs. Otherwise it returns UNKNOWN if one could not be compared, or
 * if there are none. */
Answer comparisons_match(Comparisons comparisons);

/* This is in folding.c. It goes by the content, whatever the name. */
bool looks_like_folding_result(const char *path);

/* This is in files.c. Either file may be absent, or packed with gzip or zip. */
Comparison compare_files(Arena *arena, const Rule *rule, const char *name, const char *expected,
                         const char *actual);
