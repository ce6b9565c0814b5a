/* Everything up to the launch, which `prepare` stops at. */
#pragma once

#include "replay/replay.h"
#include "replay/run_directory.h"

typedef struct {
    RunDirectory run;
    Slot slot;
    RuntimeSetup app;
} Setup;

/* `is_prepared` makes a slot that someone else will run. Leaves nothing behind when it fails. */
bool setup_run(Arena *arena, const Task *task, const ReplayOptions *options, bool is_prepared,
               Setup *setup, Error *error);
