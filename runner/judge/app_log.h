/* Reads this run's part of stderr.txt. */
#pragma once

#include "slot/slot.h"

typedef struct {
    size_t count;
    const char *first;
} LineTally;

typedef struct {
    int64_t bytes;
    bool readable;
    const char *crash_line;
    const char *caught_line; /* The log ends with this line from the app's own crash handler. */
    const char *fresh_start_line; /* The app says here that it did not resume, or it is NULL. */
    bool crashed_after_finish;
    bool finish_logged;
    long finish_code; /* This is the first code that is not 0. */
    bool standalone, timer_failed, waits_for_lock;
    LineTally errors, harmless_errors;
    /* Some apps write their results as tags in this file. When such an app resumes, the results of
     * its earlier runs count too. */
    size_t results, earlier_results, results_expected;
} AppLog;

AppLog app_log_read(Arena *arena, const Slot *slot);
