/* Runs one copy of the task in a process of its own, which reports its progress as it goes. */
#pragma once

#include "base/child.h"
#include "experiment/experiment.h"

/* Times are on the clock of `running_seconds`. */
typedef struct {
    double fraction, fraction_at; /* The app first reported this fraction done then. */
    double cpu_seconds, cpu_at;
    double resident_bytes, longest_quiet;

    /* The rest is only in the last message. */
    bool is_last;
    Cause cause;
    Answer results_match;
    bool was_compared;
    bool left_results; /* It passed, and has a result that a comparison could tell from another. */
    double wall;       /* This is the app's own time, without our work before and after. */
    char pci[16];      /* This is the address of its card, or "". */
    char summary[1024];
} CopyMessage;

typedef struct {
    const Experiment *experiment;
    const Trial *trial;
    const char *run_directory;
    const char *keep_results_in; /* This folder is made if the copy passes. It may be NULL. */
} CopyPlan;

/* The run directory is removed, unless the copy failed or its results differ. */
Child copy_start(const CopyPlan *plan);
/* Waits for a message, and gives false if the process has ended. */
bool copy_receive(const Child *child, CopyMessage *message);
