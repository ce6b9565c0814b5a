/* Does everything up to the launch, which is where `prepare` stops. */
#pragma once

#include "replay/replay.h"
#include "replay/run_directory.h"
#include "service/sandbox.h"

typedef struct {
    RunDirectory run;
    Slot slot;
    RuntimeSetup app;
    Words user_variables;
    Sandbox *sandbox; /* It is NULL without --service, and is opened just before the launch. */
} Setup;

/* With `is_prepared`, the slot is for someone else to run. A failure leaves nothing behind. */
bool setup_run(Arena *arena, const Task *task, const ReplayOptions *options, bool is_prepared,
               Setup *setup, Error *error);
