/* Sorts hazards by the commands that they are between, so that a few experiments can stand for all.
 * An app repeats a handful of such patterns many times. */
#pragma once

#include "probe/forcing.h"

#include <stddef.h>

/* The later ones are more often bugs. */
typedef enum {
    PATTERN_NO_BUFFER, /* A launch and another command are in no order, and name no common buffer.
                        */
    PATTERN_LAUNCHES,
    PATTERN_COPY,
    PATTERN_HOST
} PatternRank;

typedef struct {
    PatternRank rank;
    uint64_t earlier, later; /* Each stands for a kernel, or for a type of copy and its buffer. */
    /* In the first case, these calls run from the one that is not waited for to the last before the
     * one that may overtake it. They are numbered as by FORCE_SERIAL. */
    CallRange calls;
    uint64_t count;
} Pattern;

enum { PATTERNS_KEPT = 32 };

typedef struct {
    Pattern items[PATTERNS_KEPT];
    size_t count;
} Patterns;

void add_pattern(Patterns *patterns, Pattern pattern);
/* Puts the likeliest bug first. Within a rank that is the rarest, since design repeats itself. */
void sort_patterns(Patterns *patterns);
