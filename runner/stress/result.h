/* This is what `stress` found, as plain data. */
#pragma once

#include "base/cause.h"
#include "base/text.h"

typedef struct {
    const char *name;
    Cause cause;
    const char *summary;
    Words details; /* Each is a sentence on one thing that was done, and what was seen. */
    Words warnings;
    unsigned restarts;
    double seconds;
    const char *command;       /* This shell command repeats the scenario, or just its failure. */
    const char *run_directory; /* The summary is about this run. It may be NULL. */
    const char *kept_slot;     /* This is the slot as a failing stop left it, or NULL. */
    bool lacks_comparison;     /* A run in a window left nothing to compare. */
} ScenarioResult;
