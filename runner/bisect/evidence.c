/* This is a sequential likelihood-ratio test. The ratio sets the chance of the outcomes if the
 * answer is right against their chance at the one common failure rate that fits them best. If the
 * rates are equal, then by Ville's inequality it ever reaches R with a chance of at most 1/R. So we
 * may look after every trial, and stop as soon as it is high enough. */
#include "bisect/evidence.h"

#include <math.h>

/* Most culprits fail every time. The rest of the weight is spread evenly over all failure rates. */
static const double weight_of_steady_failure = 0.75;
/* The accepted chance of error is divided among all the answers that one bisect may test, so their
 * shares add up to 1. */
static const double share_of_first_answer = 0.8;

static double log_chance_if_right(RunCount failing)
{
    double runs = (double)failing.runs, failures = (double)failing.failures;
    double at_any_rate = log(1 - weight_of_steady_failure) + lgamma(failures + 1) +
                         lgamma(runs - failures + 1) - lgamma(runs + 2);
    return failing.failures < failing.runs ? at_any_rate
                                           : log(weight_of_steady_failure + exp(at_any_rate));
}

static double log_chance_at_best_common_rate(double failures, double runs)
{
    double rate = failures / runs;
    return failures * log(rate) + (runs - failures) * log(1 - rate);
}

double chance_of_coincidence(RunCount failing, size_t passes, size_t answer)
{
    if (!failing.failures || !passes)
        return 1;
    double share = answer == 1 ? share_of_first_answer
                               : (1 - share_of_first_answer) / (double)(answer * (answer - 1));
    double log_ratio =
        log_chance_if_right(failing) -
        log_chance_at_best_common_rate((double)failing.failures, (double)(failing.runs + passes));
    return fmin(1, exp(-log_ratio) / share);
}
