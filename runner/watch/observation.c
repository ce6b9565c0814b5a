#include "watch/observation.h"

AppStart *last_start(const Observation *observation)
{
    return &observation->starts.items[restart_count(observation)];
}

unsigned restart_count(const Observation *observation)
{
    return (unsigned)observation->starts.count - 1;
}

Exit app_or_tool_exit(const AppStart *start)
{
    return start->app_exit.known ? start->app_exit : start->tool_exit;
}

const char *phase_word(Phase phase)
{
    static const char *const words[] = {"launch", "startup", "running", "exit", "tool"};
    return words[phase];
}
