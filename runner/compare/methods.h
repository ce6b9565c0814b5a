/* Declares the methods of comparing two results, and what they share. */
#pragma once

#include "compare/comparison.h"
#include "compare/split.h"

typedef struct {
    Arena *arena; /* This holds the texts that go into `result`. */
    const Rule *rule;
    Comparison *result;
    const char *entry; /* This is the name of the file inside a zip, or NULL. */
} Comparer;

/* findings.c. These copy any text that they keep. */
void note_difference(const Comparer *comparer, Difference difference);
void note_nan_in_both(const Comparer *comparer, const char *where, const char *spelling);

/* bytes.c and validator.c. Both take paths. `compare_bytes` reads through one layer of gzip. */
void compare_bytes(const Comparer *comparer, const char *expected, const char *actual);
void ask_validator(const Comparer *comparer, const char *expected, const char *actual);

/* folding.c. It takes paths, and unpacks the results itself. */
void compare_folding_results(const Comparer *comparer, const char *expected, const char *actual);

/* This identifies a line, a row or a tag. Each method gives the two fields its own meaning, and has
 * a PlaceNamer that puts them into words. */
typedef struct {
    const char *text;
    size_t number;
} Place;

/* A finding is a difference that still points into the two texts. There may be millions, so only
 * the few that are kept are turned into a Difference, which holds words. */
typedef struct {
    Place place;   /* `place.text` is NULL if there is no finding. */
    size_t column; /* This counts from 1. It is 0 if the finding is about the whole place. */
    Value expected, actual;
    double size, distance;
} Finding;

typedef enum { COMMAS_UNKNOWN, COMMAS_SEPARATE_VALUES, COMMAS_ARE_DECIMAL } CommaUse;

/* This holds the state while two texts are compared value by value. */
typedef struct {
    Comparer comparer;
    Columns columns, key, swap_columns;
    CommaUse commas;
    bool has_semicolons;
    size_t lines, differing;
    Finding worst[WORST_KEPT], tolerated[TOLERANCE_KINDS], first_nan, first_swap;
} TextComparer;

typedef const char *PlaceNamer(Arena *arena, const void *context, Place place);

/* findings.c */
void add_finding(TextComparer *text, Finding finding);
/* Puts the findings into the result. A method calls it last. */
void report_findings(const TextComparer *text, PlaceNamer *name, const void *context);

/* values.c */
ValueReader read_values(const TextComparer *text, const char *line);
/* Returns the column's tolerance, which is the rule's general one if the column is not listed. */
Column column_at(const TextComparer *text, size_t index);
bool is_within(const Number *expected, const Number *actual, Column column);
/* Compares two lines value by value, apart from the columns in `skipped`. If the rule lists
 * columns, only those are compared. */
void compare_values(TextComparer *text, Place place, const char *expected, const char *actual,
                    Columns skipped);

/* texts.c. `compare_texts` calls the rule's method, which is one of the three below. It changes the
 * texts, which it cuts up in place. */
bool is_text_method(const char *method);
void compare_texts(const Comparer *comparer, char *expected, char *actual);

/* lines.c, rows.c, tags.c */
void compare_lines(TextComparer *text, char *expected, char *actual);
void compare_rows(TextComparer *text, char *expected, char *actual);
void compare_tags(TextComparer *text, char *expected, char *actual);
