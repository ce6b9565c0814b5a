/* Everything up to the launch, which `prepare` stops at. */
#pragma once

#include "replay/replay.h"
#include "replay/run_directory.h"

typedef struct {
    RunDirectory run;
    Slot slot;
    const Wine *wine; /* NULL for a Linux app */
    Words argv;       /* the app's, behind Wine's loader if it needs that */
    Words variables;  /* the app's environment, where it differs from ours */
} Setup;

/* `for_others` makes a slot that someone else will run. Leaves nothing behind when it fails. */
bool setup_run(Arena *arena, const Task *task, const ReplayOptions *options, bool for_others,
               Setup *setup, Error *error);
