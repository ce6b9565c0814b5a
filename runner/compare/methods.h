/* The ways of comparing two unpacked files, and what they share. */
#pragma once

#include "compare/comparison.h"

typedef struct {
    Arena *arena;   /* for what goes into `result` */
    Arena *scratch; /* for the files' content */
    const Rule *rule;
    Comparison *result;
} Comparer;

typedef struct {
    size_t number;
    const char *text;
} Line;

typedef LIST(Line) Lines;

/* values.c */
/* The lines that the rule does not ignore. `text` is cut up in place. */
Lines lines_of(const Comparer *comparer, char *text);
Words values_of(Arena *arena, const char *line);
/* Copies what it keeps. */
void note_difference(const Comparer *comparer, Difference difference);
/* By the rule's columns if it names any. */
void compare_values(const Comparer *comparer, const char *where, Words expected, Words actual);

/* text.c, rows.c, tags.c */
void compare_text(const Comparer *comparer, char *expected, char *actual);
void compare_rows(const Comparer *comparer, char *expected, char *actual);
void compare_tags(const Comparer *comparer, char *expected, char *actual);
/* validator.c; these are paths. */
void ask_validator(const Comparer *comparer, const char *expected, const char *actual);
