/* Calculates how sure new trials make us that one command fails more often than another. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t runs, failures;
    size_t other_failures; /* These runs failed in another way than the first failure. */
} RunCount;

/* An answer is given only once its chance is below this. Eight failures of one command and eight
 * passes of the other just get there. */
#define ACCEPTED_CHANCE (1.0 / 40000)

/* Returns an upper limit on the chance of ever seeing evidence this strong if both commands fail at
 * the same rate, whatever that rate is. `passes` are the runs of the other command, which must
 * never have failed. `answer` counts the answers of one bisect from 1. A later answer needs more
 * evidence, because each answer that is tested is another chance to be wrong. */
double chance_of_coincidence(RunCount failing, size_t passes, size_t answer);
