#include "gpu/budget.h"

#include "base/clock.h"

#include <math.h>

static const struct {
    const char *key, *label;
} names[BUDGET_PARTS] = {
    {"startup", "start-up"},
    {"context", "context creation"},
    {"compile", "kernel compilation"},
    {"allocation", "allocation"},
    {"copies", "copies"},
    {"launches", "launches"},
    {"waiting", "waiting for the GPU"},
    {"host", "host work between calls"},
    {"finish_sleep", "the boinc_finish sleep"},
    {"exit", "exiting"},
    {"unattributed", "unattributed time"},
};

static const BudgetPart part_of[PART_COUNT] = {
    [PART_HOST] = BUDGET_HOST,       [PART_CONTEXT] = BUDGET_CONTEXT,
    [PART_COMPILE] = BUDGET_COMPILE, [PART_ALLOCATE] = BUDGET_ALLOCATE,
    [PART_COPY] = BUDGET_COPY,       [PART_LAUNCH] = BUDGET_LAUNCH,
    [PART_WAIT] = BUDGET_WAIT,       [PART_PROBE] = BUDGET_UNATTRIBUTED};

const char *budget_key(BudgetPart part)
{
    return names[part].key;
}

const char *budget_label(BudgetPart part)
{
    return names[part].label;
}

static void move(Budget *budget, BudgetPart from, BudgetPart to, double seconds)
{
    seconds = fmin(fmax(seconds, 0), budget->seconds[from]);
    budget->seconds[from] -= seconds;
    budget->seconds[to] += seconds;
}

/* What the thread was doing when it was last heard of. A copy that never returned was waiting. */
static BudgetPart last_part(const Lane *lane)
{
    if (!lane->depth)
        return BUDGET_HOST;
    uint32_t part = lane->calls[(lane->depth < LANE_DEPTH ? lane->depth : LANE_DEPTH) - 1].part;
    return part == PART_COPY ? BUDGET_WAIT : part < PART_COUNT ? part_of[part] : BUDGET_HOST;
}

/* Everything is taken out of the unattributed time, so the parts cannot but add up. */
Budget budget_of(const Lane *working, const Milestones *times)
{
    Budget budget = {.seconds[BUDGET_UNATTRIBUTED] = times->wall};
    double sleep = times->finish_returned - times->finish_called;
    if (!working->first) {
        move(&budget, BUDGET_UNATTRIBUTED, BUDGET_FINISH, sleep);
        return budget;
    }
    move(&budget, BUDGET_UNATTRIBUTED, BUDGET_STARTUP,
         (double)working->first / 1e9 - times->launched);
    for (Part part = 0; part < PART_COUNT; part++)
        move(&budget, BUDGET_UNATTRIBUTED, part_of[part], (double)working->ns[part] / 1e9);
    double end = isnan(times->finish_returned) ? times->app_gone : times->finish_returned;
    move(&budget, BUDGET_UNATTRIBUTED, last_part(working), end - (double)working->since / 1e9);
    move(&budget, BUDGET_COPY, BUDGET_WAIT, (double)working->copy_wait_ns / 1e9);
    move(&budget, BUDGET_HOST, BUDGET_FINISH, sleep);
    move(&budget, BUDGET_UNATTRIBUTED, BUDGET_EXIT,
         times->app_gone - fmax(end, (double)working->since / 1e9));
    return budget;
}

const char *budget_sentence(Arena *arena, const Budget *budget, double busy_seconds)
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
        *text = text_format(arena, "%s (%s)", budget_label(top),
                            fine_duration_text(arena, rest.seconds[top]));
        rest.seconds[top] = -1;
    }
    return text_format(arena,
                       "The GPU was busy for %s of the clock's %s: the app waited %s for it, and "
                       "spent most of the rest on %s, %s and %s.",
                       fine_duration_text(arena, busy_seconds), fine_duration_text(arena, wall),
                       fine_duration_text(arena, budget->seconds[BUDGET_WAIT]), largest[0],
                       largest[1], largest[2]);
}
