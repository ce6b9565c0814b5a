/* Divides a run's wall time along the timeline of the thread that launched the kernels. */
#pragma once

#include "gpu/trace.h"

typedef enum {
    BUDGET_STARTUP,
    BUDGET_CONTEXT,
    BUDGET_COMPILE,
    BUDGET_ALLOCATE,
    BUDGET_COPY,
    BUDGET_LAUNCH,
    BUDGET_WAIT,
    BUDGET_HOST,
    BUDGET_FINISH,
    BUDGET_EXIT,
    BUDGET_UNATTRIBUTED,
    BUDGET_PARTS
} BudgetPart;

typedef struct {
    const char *key, *label; /* The first is for JSON, and the second for people. */
} BudgetName;
extern const BudgetName budget_names[BUDGET_PARTS];

typedef struct {
    double seconds[BUDGET_PARTS];
} Budget;

/* `wall` is the run's length, and the others are moments on the monotonic clock. The last two are
 * NAN if the app did not get through boinc_finish. */
typedef struct {
    double launched, wall, app_gone;
    double finish_called, finish_returned;
} BudgetTimes;

Budget budget_of(const ThreadTimes *thread, const BudgetTimes *times);

/* Explains why the GPU was busy for less than the run's wall time. */
const char *budget_sentence(Arena *arena, const Budget *budget, const GpuTrace *trace);
