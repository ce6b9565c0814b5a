/* Finds the smallest cause of a failing command. */
#pragma once

#include "bisect/finding.h"
#include "experiment/experiment.h"

typedef struct {
    /* Each trial is a command line of `run`, and this is its parser. So the commands that a bisect
     * prints are exactly the ones that it ran. */
    bool (*parse)(Arena *arena, Words command, Trial *trial, Error *error);
    const TaskRequest *task;
    const ReplayOptions *replay;
    Words fixed_words;         /* These are the options that no other member holds. */
    ToolOptions fixed_options; /* These are the same, each with its value. */
    Words builds;              /* These are the programs that were given, oldest first. */
    Words drivers;             /* These are the OpenCL drivers that were given, oldest first. */
    bool has_range;
    Boundary range;
    long attempts; /* A command counts as good after this many good runs. */
    bool startup_limit_given, stall_limit_given;
} BisectRequest;

/* It succeeds also if the search ends without a culprit. */
bool bisect(Arena *arena, const BisectRequest *request, Experiment *experiment, Finding *finding,
            Error *error);
