/* Counts the calls that fail, and keeps what shows later whether the app recovered from them. */
#include "probe/recorder.h"

uint64_t launches_so_far(void)
{
    uint64_t sum = 0;
    FOR_EACH_ROW (probe, shared->probes)
        sum += probe->launches + probe->graph_launches;
    return sum;
}

static FailureRecord *entry_for(uint64_t key, bool *is_new)
{
    for (uint64_t step = 0; step < MOST_FAILURES; step++) {
        FailureRecord *failure = &shared->failures[((key >> 16) + step) % MOST_FAILURES];
        uint64_t found = failure->key;
        *is_new = !found && atomic_compare_exchange_strong(&failure->key, &found, key);
        if (*is_new || found == key)
            return failure;
    }
    return NULL;
}

FailureRecord *record_failure(FailedCall call)
{
    CounterId error = counter_named(COUNTER_ERROR, call.error);
    int32_t argument = call.has_argument ? (int32_t)(call.argument & INT32_MAX) : -1;
    const uint32_t identity[] = {call.call, error, call.kernel, (uint32_t)argument};
    bool is_new;
    FailureRecord *failure = entry_for(hash_of_bytes(0, identity, sizeof identity), &is_new);
    if (!failure)
        return NULL;
    Counter *subject = &shared->counters[call.kernel ? call.kernel : call.call];
    subject->has_failed = true;
    failure->last_at = now_ns();
    failure->launches_at_last = launches_so_far();
    if (is_new) {
        failure->call = call.call;
        failure->error = error;
        failure->kernel = call.kernel;
        failure->earlier_kernel = call.follows_kernel ? shared->last_kernel : 0;
        failure->argument = argument;
        failure->first_at = failure->last_at;
        failure->launches_at_first = failure->launches_at_last;
    }
    uint64_t successes = subject->count;
    if (failure->successes != successes)
        failure->in_a_row = 0;
    failure->successes = successes;
    failure->is_repaired = false;
    failure->in_a_row++;
    failure->count++;
    return is_new ? failure : NULL;
}

void record_repair(CounterId kernel, int32_t argument)
{
    FOR_EACH_ROW (failure, shared->failures)
        if (failure->kernel == kernel && failure->argument == argument)
            failure->is_repaired = true;
}

void record_success(CounterId call)
{
    Counter *counter = &shared->counters[call];
    if (counter->has_failed)
        counter->count++;
}
