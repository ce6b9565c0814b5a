/* Works out how much time the probes took from the app's thread. */
#include "gpu/trace.h"

#include <math.h>

static double mean_ns(const CallTimes *times)
{
    return (double)times->ns / (double)times->count;
}

/* An event's cost is the difference between the launches with one and those without. No such
 * comparison shows the cost of CUPTI, or what profiling adds to the app's own events. */
TracingCost tracing_cost(const ProbeMemory *shared, const ThreadTimes *thread)
{
    enum { FEWEST_LAUNCHES = 20 };
    const ProbeCost *cost = &shared->cost;
    double ns =
        (double)thread->ns[CALL_PROBE] + (double)thread->calls_made * (double)cost->ns_per_call;
    bool knows_events = cost->launches_with_event.count >= FEWEST_LAUNCHES &&
                        cost->launches_without.count >= FEWEST_LAUNCHES;
    if (knows_events)
        ns += (double)cost->events *
              fmax(mean_ns(&cost->launches_with_event) - mean_ns(&cost->launches_without), 0);
    bool is_lower_bound = shared->probes[PROBE_CUDA].is_used || cost->app_events > cost->events ||
                          (cost->events && !knows_events);
    return (TracingCost){ns / 1e9, is_lower_bound};
}
