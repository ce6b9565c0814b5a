/* Search algorithms that know nothing of commands. They may ask the same question twice, so the
 * caller should remember the answers.  */
#pragma once

#include "base/arena.h"

typedef enum {
    OUTCOME_GOOD,
    OUTCOME_BAD,   /* It failed in the way that the search looks for. */
    OUTCOME_OTHER, /* It failed in another way. */
    OUTCOME_SKIP   /* It could not be tried. */
} Outcome;

typedef Outcome SubsetTest(void *context, const bool *chosen);

typedef struct {
    bool *kept;     /* These items are bad together, and not bad if any one is left out. */
    bool *to_blame; /* Without one of these it is good. The other kept items may be needed only to
                       get as far as the failure. */
} Reduction;

/* Finds a minimal bad subset of `count` items, which must be bad when all are chosen. It takes
 * about log2(count) + 2 trials for each item that is kept. */
Reduction reduce(Arena *arena, size_t count, SubsetTest *test, void *context);

typedef Outcome NumberTest(void *context, long number);

typedef struct {
    long good, bad;
} Boundary;

/* Moves the two ends towards each other. If a gap remains, the numbers that were tried in it were
 * neither good nor bad. */
Boundary narrow(Boundary ends, NumberTest *test, void *context);
