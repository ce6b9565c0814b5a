/* Search strategies over an abstract trial. Callers should cache: a question may be asked twice. */
#pragma once

#include "base/arena.h"

typedef enum {
    OUTCOME_GOOD,
    OUTCOME_BAD,   /* the failure that is being looked for */
    OUTCOME_OTHER, /* some other failure */
    OUTCOME_SKIP,  /* it could not be tried */
    OUTCOME_ABORT  /* end the search */
} Outcome;

typedef Outcome SubsetTest(void *context, const bool *chosen);

typedef struct {
    bool *kept;     /* bad together, and no longer bad without any one of them */
    bool *to_blame; /* of those, all but the ones without which it merely cannot be tried */
} Reduction;

/* All `count` items together must be bad. Takes about log2(count) + 2 trials for each one that is
 * kept. False if it was aborted. */
bool reduce(Arena *arena, size_t count, SubsetTest *test, void *context, Reduction *reduction);

typedef Outcome NumberTest(void *context, long number);

typedef struct {
    long good, bad; /* numbers between the two were neither */
} Boundary;

/* Narrows a boundary whose ends are known. False if it was aborted. */
bool narrow(Boundary *boundary, NumberTest *test, void *context);
