#include "gpu/budget.h"

#include "base/clock.h"

#include <math.h>

const BudgetName budget_names[BUDGET_PARTS] = {
    {"startup", "start-up"},
    {"context", "setting up the GPU"},
    {"compile", "compiling kernels"},
    {"allocation", "getting GPU memory"},
    {"copies", "copying data"},
    {"launches", "launching kernels"},
    {"waiting", "waiting for the GPU"},
    {"host", "work on the processor"},
    {"finish_sleep", "BOINC's pause at the end"},
    {"exit", "exiting"},
    {"unattributed", "other things"},
};

static const BudgetPart part_of[CALL_KINDS] = {
    [CALL_HOST] = BUDGET_HOST,       [CALL_CONTEXT] = BUDGET_CONTEXT,
    [CALL_COMPILE] = BUDGET_COMPILE, [CALL_ALLOCATE] = BUDGET_ALLOCATE,
    [CALL_COPY] = BUDGET_COPY,       [CALL_LAUNCH] = BUDGET_LAUNCH,
    [CALL_WAIT] = BUDGET_WAIT,       [CALL_PROBE] = BUDGET_UNATTRIBUTED};

static void move_time(Budget *budget, BudgetPart from, BudgetPart to, double seconds)
{
    seconds = fmin(fmax(seconds, 0), budget->seconds[from]);
    budget->seconds[from] -= seconds;
    budget->seconds[to] += seconds;
}

/* Returns the part for what the thread was doing when its record ends. A copy that never returned
 * is taken to have been waiting for the GPU. */
static BudgetPart part_at_end(const ThreadTimes *thread)
{
    if (!thread->depth)
        return BUDGET_HOST;
    uint32_t depth = thread->depth < MOST_OPEN_CALLS ? thread->depth : MOST_OPEN_CALLS;
    uint32_t kind = thread->calls[depth - 1].kind;
    return kind == CALL_COPY ? BUDGET_WAIT : kind < CALL_KINDS ? part_of[kind] : BUDGET_HOST;
}

/* All of the wall time starts as unattributed and is moved from there, so the parts always add up
 * to it. */
Budget budget_of(const ThreadTimes *thread, const BudgetTimes *times)
{
    Budget budget = {.seconds[BUDGET_UNATTRIBUTED] = times->wall};
    double sleep = times->finish_returned - times->finish_called;
    if (!thread->first_call_at) {
        move_time(&budget, BUDGET_UNATTRIBUTED, BUDGET_FINISH, sleep);
        return budget;
    }
    move_time(&budget, BUDGET_UNATTRIBUTED, BUDGET_STARTUP,
              (double)thread->first_call_at / 1e9 - times->launched);
    for (CallKind kind = 0; kind < CALL_KINDS; kind++)
        move_time(&budget, BUDGET_UNATTRIBUTED, part_of[kind], (double)thread->ns[kind] / 1e9);
    double end = isnan(times->finish_returned) ? times->app_gone : times->finish_returned;
    move_time(&budget, BUDGET_UNATTRIBUTED, part_at_end(thread),
              end - (double)thread->counted_until / 1e9);
    move_time(&budget, BUDGET_COPY, BUDGET_WAIT, (double)thread->copy_wait_ns / 1e9);
    move_time(&budget, BUDGET_HOST, BUDGET_FINISH, sleep);
    move_time(&budget, BUDGET_UNATTRIBUTED, BUDGET_EXIT,
              times->app_gone - fmax(end, (double)thread->counted_until / 1e9));
    return budget;
}

const char *budget_sentence(Arena *arena, const Budget *budget, const GpuTrace *trace)
{
    Budget rest = *budget;
    double wall = 0;
    FOR_EACH_ROW (seconds, rest.seconds)
        wall += *seconds;
    rest.seconds[BUDGET_WAIT] = 0;
    const char *largest[3];
    FOR_EACH_ROW (text, largest) {
        BudgetPart top = 0;
        for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
            top = rest.seconds[part] > rest.seconds[top] ? part : top;
        *text = text_format(arena, "%s (%s)", budget_names[top].label,
                            fine_duration_text(arena, rest.seconds[top]));
        rest.seconds[top] = -1;
    }
    const char *clock = fine_duration_text(arena, wall);
    const char *busy = isnan(trace->busy_seconds)
                           ? text_format(arena, "an unknown part of the run's %s", clock)
                           : text_format(arena, "%s%s of the run's %s",
                                         trace->launches_passed_over ? "about " : "",
                                         fine_duration_text(arena, trace->busy_seconds), clock);
    return text_format(arena,
                       "The GPU was busy for %s: the app waited %s for it, and spent most of the "
                       "rest on %s, %s and %s.",
                       busy, fine_duration_text(arena, budget->seconds[BUDGET_WAIT]), largest[0],
                       largest[1], largest[2]);
}
