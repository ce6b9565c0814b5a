#include "gpu/failed_calls.h"

#include "gpu/trace.h"

#include <string.h>
#include <sys/param.h>

/* A failed build is not routine, but gpu/programs.h knows more of it than the call does. */
static const struct {
    const char *calls, *errors;
} routine[] = {
    {"clGet*|clCreateSubDevices|clRetain*|clRelease*|clUnload*", "*"},
    {"clCreateContextFromType", "CL_DEVICE_NOT_FOUND*|CL_INVALID_PLATFORM*"},
    {"clBuildProgram|clCompileProgram|clLinkProgram|clCreateProgramWith[BI][iL]*", "*"},
    {"cu*Attribute*|cu*Properties*|cuCtxGet*|cuCtxPopCurrent*|cuCtxAttach|cudaGetDevice|"
     "cu*GetFlags|cu*Profiler*|cu*PeerAccess|cudaSetDeviceFlags|cuDevicePrimaryCtxSetFlags*|"
     "cu*MemAdvise*|cu*MemPrefetch*|cu*CacheConfig|cu*EventElapsedTime*",
     "*"},
    {"cu*Free*|cu*Destroy*|cu*Unload*|cu*Release*|cu*Unregister*|cu*Reset*", "*"},
    {"*", "CUDA_ERROR_DEINITIALIZED*|(others)"},
    {CONTEXT_CALLBACK, "*"},
};

static bool is_routine(const FailedCalls *calls)
{
    FOR_EACH_ROW (row, routine)
        if (matches_any(row->calls, calls->call) && matches_any(row->errors, calls->error))
            return true;
    return false;
}

static uint64_t difference(uint64_t later, uint64_t earlier)
{
    return later > earlier ? later - earlier : 0;
}

static const char *name_or_null(Arena *arena, const ProbeMemory *shared, CounterId id)
{
    return id ? counter_name(arena, shared, id) : NULL;
}

static FailedCalls read_failure(Arena *arena, const ProbeMemory *shared,
                                const FailureRecord *failure)
{
    CounterId subject = (failure->kernel ? failure->kernel : failure->call) % MOST_COUNTERS;
    FailedCalls calls = {
        .call = counter_name(arena, shared, failure->call),
        .error = counter_name(arena, shared, failure->error),
        .kernel = name_or_null(arena, shared, failure->kernel),
        .earlier_kernel = name_or_null(arena, shared, failure->earlier_kernel),
        .argument_name = SHARED_TEXT(arena, failure->argument_name),
        .note = SHARED_TEXT(arena, failure->note),
        .argument = MAX(failure->argument, -1),
        .count = trusted_count(failure->count),
        .in_a_row = trusted_count(failure->in_a_row),
        .first_at = (double)failure->first_at / 1e9,
        .last_at = (double)failure->last_at / 1e9,
        .launches_between = difference(failure->launches_at_last, failure->launches_at_first),
        .launches_after = difference(launches_made(shared), failure->launches_at_last)};
    /* A kernel that runs although one of its arguments was refused has the old value. */
    calls.worked_later =
        failure->is_repaired ||
        (calls.argument < 0 && shared->counters[subject].count != failure->successes);
    calls.lost_no_work = failure->is_empty_launch && calls.launches_between > calls.count;
    calls.is_routine = is_routine(&calls);
    return calls;
}

static int by_first_time(const void *a, const void *b)
{
    const FailedCalls *left = a, *right = b;
    return (left->first_at > right->first_at) - (left->first_at < right->first_at);
}

FailedCallsList failed_calls_read(Arena *arena, const ProbeMemory *shared)
{
    FailedCallsList failures = {0};
    FOR_EACH_ROW (failure, shared->failures)
        if (trusted_count(failure->count) && failure->call < MOST_COUNTERS)
            *LIST_ADD(arena, &failures) = read_failure(arena, shared, failure);
    LIST_SORT(failures, by_first_time);
    return failures;
}

static int by_count(const void *a, const void *b)
{
    const FailedCalls *left = a, *right = b;
    return left->count == right->count ? by_first_time(a, b) : left->count < right->count ? 1 : -1;
}

FailedCallsList failures_by_text(Arena *arena, FailedCallsList failures)
{
    FailedCallsList sums = {0};
    FOR_EACH (calls, failures) {
        FailedCalls *same = NULL;
        FOR_EACH (sum, sums)
            if (text_equal(sum->call, calls->call) && text_equal(sum->error, calls->error))
                same = sum;
        if (same)
            same->count += calls->count;
        else
            *LIST_ADD(arena, &sums) = *calls;
    }
    LIST_SORT(sums, by_count);
    return sums;
}

bool may_be_to_blame(const FailedCalls *calls)
{
    return !calls->is_routine && !calls->worked_later && !calls->lost_no_work;
}

/* An app that tunes itself may try many sizes that fail, and then settle on another kernel. So the
 * failures must have gone on to the end, at about the pace at which they came. */
bool is_part_of_flood(const FailedCalls *calls)
{
    enum { FEWEST_IN_A_ROW = 10 };
    return may_be_to_blame(calls) && calls->in_a_row >= FEWEST_IN_A_ROW &&
           calls->launches_after <= calls->launches_between;
}

uint64_t flood_size(FailedCallsList failures)
{
    uint64_t size = 0;
    bool stops_work = false, ends_work = false;
    FOR_EACH (calls, failures) {
        if (!is_part_of_flood(calls))
            continue;
        size += calls->in_a_row;
        stops_work |= calls->kernel || !calls->launches_between ||
                      matches_any("*LastError|*Memcpy*|clEnqueue*Buffer*", calls->call);
        ends_work |= calls->kernel && calls->in_a_row == calls->count && !calls->launches_between &&
                     matches_any("*Launch*|clEnqueueNDRangeKernel|clEnqueueTask", calls->call);
    }
    return (size >= FLOOD_CALLS && stops_work) || ends_work ? size : 0;
}

const char *failed_calls_text(Arena *arena, const FailedCalls *calls)
{
    if (text_equal(calls->call, CONTEXT_CALLBACK))
        return text_format(arena, "the driver said: %s", calls->error);
    Buffer text = {0};
    if (text_equal(calls->call, "a kernel") && calls->kernel)
        return text_format(arena, "kernel %.100s failed with %s", calls->kernel, calls->error);
    buffer_format(arena, &text, "%s failed", calls->call);
    if (calls->argument >= 0)
        buffer_format(arena, &text, " for argument %ld", calls->argument);
    if (calls->argument_name)
        buffer_format(arena, &text, " (%s)", calls->argument_name);
    if (calls->kernel)
        buffer_format(arena, &text, " %s kernel %.100s", calls->argument >= 0 ? "of" : "for",
                      calls->kernel);
    buffer_format(arena, &text, " with %s", calls->error);
    if (calls->earlier_kernel)
        buffer_format(arena, &text, ", after the launch of kernel %.100s", calls->earlier_kernel);
    if (calls->note)
        buffer_format(arena, &text, ": %s", calls->note);
    return buffer_text(&text);
}
