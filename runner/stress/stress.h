/* Takes each task through its undisturbed run and then through the scenarios. */
#pragma once

#include "stress/findings.h"
#include "stress/scenario.h"

typedef struct {
    StressOptions options;
    const TaskRequest *task;
    const ReplayOptions *replay;
    Words paths;    /* These are saved work units or folders of them. With none, `task` decides. */
    Words identity; /* These are the options that decide a result, as they were typed. */
} StressRequest;

/* After an interrupt it succeeds too, with what was found until then. */
bool stress(Arena *arena, const StressRequest *request, Experiment *experiment,
            StressFindings *findings, Error *error);
