/* Reads which calls of CUDA or OpenCL failed, and what the app did afterwards. */
#pragma once

#include "base/text.h"
#include "probe/shared_memory.h"

/* So many failures, with no success between them, are a flood. */
enum { FLOOD_CALLS = 1000 };

/* These are all the calls of one function that failed with one error for one kernel. */
typedef struct {
    const char *call, *error;
    /* Each of these is NULL if the call has none, or if it is not known. */
    const char *kernel, *argument_name, *note;
    const char *earlier_kernel; /* This was launched last before a wait or a copy failed. */
    long argument;              /* It counts from 0, and is -1 if there is none. */
    uint64_t count, in_a_row;
    double first_at, last_at; /* These are on the monotonic clock. */
    /* So many launches succeeded between the first failure and the last, and after the last. */
    uint64_t launches_between, launches_after;
    bool is_routine;   /* Healthy apps make this call to find something out, or to tidy up. */
    bool lost_no_work; /* These launches were empty, and more others succeeded among them. */
    bool worked_later; /* The same call then succeeded. */
} FailedCalls;

typedef LIST(FailedCalls) FailedCallsList;

/* The earliest comes first. */
FailedCallsList failed_calls_read(Arena *arena, const ProbeMemory *shared);
/* Adds up those with the same call and error. The most frequent comes first. */
FailedCallsList failures_by_text(Arena *arena, FailedCallsList failures);
bool may_be_to_blame(const FailedCalls *calls);
/* Returns true if these calls have failed again and again, and the app has not got over it. */
bool is_part_of_flood(const FailedCalls *calls);
/* Returns how many calls failed in a flood, or 0 if there is none. */
uint64_t flood_size(FailedCallsList failures);
/* Gives words such as "clSetKernelArg failed for argument 2 (out) of kernel fft with ...". */
const char *failed_calls_text(Arena *arena, const FailedCalls *calls);
