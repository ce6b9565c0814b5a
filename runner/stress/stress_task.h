/* Takes one task through the scenarios that an earlier command has not finished. */
#pragma once

#include "stress/stress.h"

typedef struct {
    const StressRequest *request;
    Experiment *experiment;
    const Trial *trial; /* It has been loaded. */
    const char *folder; /* The runs go here, or beside it if an earlier command has used it. */
    const char *fingerprint;
    const char *place; /* This begins each note, as in "[2/9] ". */
    TaskFindings *findings;
} TaskPlan;

/* It fails only if no further task should be tried. */
bool stress_task(Arena *arena, const TaskPlan *plan, Error *error);
/* Notes a task that could not be loaded. */
void give_up_task(Arena *arena, const TaskPlan *plan, const Error *problem);
