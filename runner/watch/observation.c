#include "watch/observation.h"

#include <math.h>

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

double estimated_seconds(const Observation *observation, const Task *task)
{
    const WorkDone *work = &observation->work;
    double gained = work->fraction_done - work->first_fraction;
    double spent = work->fraction_done_at - work->first_fraction_at;
    /* A single report gives a speed only if the app began at 0. */
    if (gained <= 0 && !task->resume && work->zero_fraction_at > 0) {
        gained = work->fraction_done;
        spent = work->fraction_done_at - work->zero_fraction_at;
    }
    if (gained <= 0 || spent <= 0 || work->circles.falls || work->fraction_done >= 1)
        return NAN;
    return task->resume ? spent / gained
                        : work->fraction_done_at + (1 - work->fraction_done) * spent / gained;
}

const ListedExit *listed_exit_of(const Protocol *protocol, const AppStart *start)
{
    bool is_wider = start->runtime_end.code > UINT8_MAX;
    return start->app_exit.known && !is_wider ? listed_exit(protocol, start->app_exit.status)
                                              : NULL;
}

bool last_start_has_finished(const Observation *observation, const Slot *slot)
{
    const ListedExit *listed = listed_exit_of(observation->protocol, last_start(observation));
    return listed ? listed->kind == EXIT_FINISHED
                  : protocol_has_finished(observation->protocol, slot);
}
