/* What this run's part of stderr.txt says. */
#pragma once

#include "slot/slot.h"

typedef struct {
    size_t count;
    const char *first;
} LineTally;

typedef struct {
    int64_t bytes;
    bool readable;
    const char *last_line;
    const char *crash_line;
    bool crashed_after_finish;
    bool finish_logged;
    long finish_code; /* the first that is not 0 */
    bool standalone, timer_failed, waits_for_lock;
    LineTally errors, harmless_errors;
    /* For an app whose results are tags in this file. Earlier runs' results count on a resume. */
    size_t results, earlier_results, results_expected;
} AppLog;

AppLog app_log_read(Arena *arena, const Slot *slot);
