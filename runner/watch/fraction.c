#include "watch/fraction.h"

enum { MOST_DIPS = 1, MOST_RESTARTS = 4, MOST_COUNTED_RESTARTS = 32 };

/* The API reports only once a second, so this much of the end and of the start of a phase may never
 * be seen. */
static const double unseen_part = 0.3;

static void take_fall(FractionTrend *trend, double fraction)
{
    bool restarts = fraction <= trend->last / 2 && trend->last - fraction >= unseen_part;
    bool was_whole = trend->last >= 1 - unseen_part && fraction <= unseen_part;
    trend->falls += restarts || !trend->is_falling;
    trend->is_at_record = false;
    if (!restarts) {
        trend->dips += !trend->is_falling;
        return;
    }
    /* A log line such as "input 7" suggests that the task is a bundle of inputs. A bundle may
     * rightly start from 0 many times. */
    if (was_whole && trend->log_has_counted)
        trend->counted_restarts++;
    else
        trend->restarts++;
    trend->log_has_counted = false;
    trend->highest_of_phase = fraction;
    trend->dips = 0;
}

FractionMove fraction_take(FractionTrend *trend, double fraction)
{
    if (fraction == trend->last)
        return FRACTION_NO_HIGHER;
    bool falls = fraction < trend->last;
    if (falls)
        take_fall(trend, fraction);
    trend->is_falling = falls;
    trend->last = fraction;
    if (fraction <= trend->highest_of_phase)
        return falls ? FRACTION_NO_HIGHER : FRACTION_RECOVERED;
    trend->highest_of_phase = fraction;
    trend->dips = 0;
    if (fraction > trend->highest) {
        trend->highest = fraction;
        trend->is_at_record = true;
    }
    return FRACTION_ADVANCED;
}

void fraction_forget_falls(FractionTrend *trend)
{
    trend->dips = trend->restarts = trend->counted_restarts = 0;
}

bool fraction_is_circling(const FractionTrend *trend)
{
    return !trend->is_at_record && (trend->dips > MOST_DIPS || trend->restarts > MOST_RESTARTS ||
                                    trend->counted_restarts > MOST_COUNTED_RESTARTS);
}
