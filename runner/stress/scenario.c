#include "stress/scenario.h"

static ScenarioResult not_built(Arena *arena, const StressedTask *task)
{
    (void)arena, (void)task;
    return (ScenarioResult){.cause = CAUSE_NO_EVIDENCE, .summary = "Not built yet.", .command = ""};
}

const Scenario scenario_table[] = {
    {"repeat", "", .run = not_built}, {"quit", "", .run = not_built}, {0}};

ScenarioResult run_undisturbed(Arena *arena, StressedTask *task)
{
    (void)arena, (void)task;
    return (ScenarioResult){"undisturbed", .summary = "Not built yet.", .command = ""};
}

ScenarioResult run_scenario(Arena *arena, const StressedTask *task, const Scenario *scenario)
{
    ScenarioResult result = scenario->run(arena, task);
    result.name = scenario->name;
    return result;
}

double undisturbed_processors(const StressedTask *task)
{
    return task ? 1 : 0;
}

const char *window_sentence(Arena *arena, const StressedTask *task)
{
    (void)arena, (void)task;
    return NULL;
}
