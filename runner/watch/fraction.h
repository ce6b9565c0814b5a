/* Tells a fraction done that goes forward from one that goes in circles.
 *
 * An app may count from 0 again for each of its phases or inputs, or correct an estimate. An app
 * that keeps falling back to its checkpoint looks the same at first. Only repetition tells the two
 * apart. */
#pragma once

#include <stdbool.h>

typedef struct {
    double last, highest, highest_of_phase;
    bool is_falling;
    bool is_at_record;    /* It has not fallen since its highest value. */
    bool log_has_counted; /* Since the last large fall, a line of the log has had a new number. */
    unsigned falls;       /* This counts falls of every size. */
    unsigned dips;        /* This counts small falls since the phase's highest value. */
    /* These count large falls since the last sign of new work. The second is for falls after which
     * the log had counted on. */
    unsigned restarts, counted_restarts;
} FractionTrend;

typedef enum { FRACTION_NO_HIGHER, FRACTION_RECOVERED, FRACTION_ADVANCED } FractionMove;

/* `fraction` must be from 0 to 1. */
FractionMove fraction_take(FractionTrend *trend, double fraction);
/* Call this when something else has shown new work, since the falls so far were then no circles. */
void fraction_forget_falls(FractionTrend *trend);
bool fraction_is_circling(const FractionTrend *trend);
