/* Finds the one command of a CUDA app that must not be late. */
#pragma once

#include "host_side/host_trials.h"
#include "host_side/overtaking.h"

/* The app goes wrong if `command` is held back, no wait follows the calls from it to `last_call`,
 * and one follows each other call. `command.call` is 0 if none was found. */
typedef struct {
    PendingCommand command;
    uint64_t last_call;
} LateCommand;

/* Waits after each call outside `calls`, and holds the first of them back. */
Setup only_late(const PlayerDriver *driver, CallRange calls);
CallRange calls_of(LateCommand late);
/* Tries the first of these calls, and what follows it in its stream. */
LateCommand late_command_of_calls(HostSearch *search, CallRange calls);
/* Finds the latest call from which on waits cure `wrong`, and tries what may be running then. */
LateCommand late_command_of_cure(HostSearch *search, Setup wrong);
