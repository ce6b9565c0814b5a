/* Tells a fraction done that goes forward from one that goes in circles.
 *
 * An app may count from 0 again for each of its phases or inputs, or correct an estimate. One that
 * keeps falling back to its checkpoint looks the same at first, so only repetition tells. */
#pragma once

#include <stdbool.h>

typedef struct {
    double last, highest, highest_of_phase;
    bool is_falling;
    bool is_at_record;    /* It has not fallen since its highest value. */
    bool log_has_counted; /* Since the last restart, a line of the log has had a new number. */
    unsigned falls;       /* of every kind */
    unsigned dips;        /* small falls since the phase's highest value */
    unsigned restarts, counted_restarts; /* large falls since the last sign of new work */
} FractionTrend;

typedef enum { FRACTION_NO_HIGHER, FRACTION_RECOVERED, FRACTION_ADVANCED } FractionMove;

/* `fraction` is from 0 to 1. */
FractionMove fraction_take(FractionTrend *trend, double fraction);
/* Something else has shown new work, so the falls so far were no circles. */
void fraction_forget_falls(FractionTrend *trend);
bool fraction_is_circling(const FractionTrend *trend);
