#include "host_side/patterns.h"

#include <stdlib.h>

void add_pattern(Patterns *patterns, Pattern pattern)
{
    Pattern *weakest = patterns->items;
    for (Pattern *known = weakest; known < patterns->items + patterns->count; known++) {
        if (known->rank == pattern.rank && known->earlier == pattern.earlier &&
            known->later == pattern.later) {
            known->count++;
            return;
        }
        weakest = known->rank < weakest->rank ? known : weakest;
    }
    pattern.count = 1;
    if (patterns->count < PATTERNS_KEPT)
        patterns->items[patterns->count++] = pattern;
    else if (weakest->rank < pattern.rank)
        *weakest = pattern;
}

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_patterns(const void *first, const void *second)
{
    const Pattern *a = first, *b = second;
    return a->rank != b->rank                 ? order_of(b->rank, a->rank)
           : a->count != b->count             ? order_of(a->count, b->count)
           : a->calls.first != b->calls.first ? order_of(a->calls.first, b->calls.first)
                                              : order_of(a->calls.last, b->calls.last);
}

void sort_patterns(Patterns *patterns)
{
    qsort(patterns->items, patterns->count, sizeof(Pattern), compare_patterns);
}
