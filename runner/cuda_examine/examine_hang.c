/* Tells a launch that never ends from one that is slow, or that waits for something else. */
#include "base/child.h"
#include "base/clock.h"
#include "cuda_examine/launch_trial.h"
#include "inquiry/cuda_drivers.h"
#include "inquiry/cuda_progress.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { LONGER = 3, SECONDS_TO_START = 900 };
/* A GPU that is ten times slower than the witness is nothing unusual. */
static const double slow_part_of_limit = 0.1, least_slow_seconds = 2;

typedef struct {
    const LaunchTrial *trial;
    const PlayerDriver *driver;
} Attempt;

typedef struct {
    RunEnd end;
    double seconds;
} Attempted;

/* The first launch may have to load its module, so the second one is timed. */
static void attempt_launch(const void *context)
{
    SCOPED_ARENA(arena);
    const Attempt *attempt = context;
    const Inquiry *inquiry = attempt->trial->inquiry;
    PlayerOptions options = {.stall_seconds = LONGER * inquiry->stall_seconds};
    SnapshotRun run = snapshot_run(&arena, attempt->trial->snapshot, attempt->driver, &options, 2,
                                   0, inquiry->experiment->temporary);
    Attempted ending = {run.rounds.count                                 ? RUN_PASSES
                        : run.stop.ending == PLAY_HUNG && run.stop.entry ? RUN_FAILS
                                                                         : RUN_NOT_MADE,
                        run.launch_seconds};
    if (write(STDOUT_FILENO, &ending, sizeof ending) < 0)
        _exit(1);
}

static Attempted await_ending(LaunchTrial *trial, const PlayerDriver *driver, Child *child)
{
    double limit = LONGER * trial->inquiry->stall_seconds;
    Buffer answer = child_finish(trial->arena, child, LONGER * limit + SECONDS_TO_START);
    Attempted ending = {0};
    if (answer.count == sizeof ending)
        memcpy(&ending, answer.items, sizeof ending);
    const char *outcome = ending.end == RUN_FAILS ? text_format(trial->arena, "does not end in %s",
                                                                duration_text(trial->arena, limit))
                          : ending.end == RUN_PASSES ? "ends"
                                                     : "could not be made";
    tell(trial, "the launch by itself", "on %s it %s.", driver->name, outcome);
    if (ending.end)
        state_fact(trial, "By itself on %s it %s.", driver->name, outcome);
    return ending;
}

void examine_hang(LaunchTrial *trial, StopEvidence *evidence)
{
    const Inquiry *inquiry = trial->inquiry;
    const Attempt attempts[] = {
        {trial, inquiry->suspect}, {trial, trial->independent}, {trial, trial->from_ptx}};
    RunEnd *ends[] = {&evidence->suspect, &evidence->independent, &evidence->from_ptx};
    Child children[COUNT_OF(attempts)];
    experiment_status(inquiry->experiment,
                      text_format(trial->arena, "giving %s more time", trial->number));
    for (size_t i = 0; i < COUNT_OF(attempts); i++)
        children[i] = attempts[i].driver ? child_start(attempt_launch, &attempts[i]) : NO_CHILD;
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        if (!attempts[i].driver)
            continue;
        Attempted ending = await_ending(trial, attempts[i].driver, &children[i]);
        *ends[i] = ending.end;
        evidence->is_slow |=
            ending.end == RUN_PASSES &&
            ending.seconds > fmax(least_slow_seconds, slow_part_of_limit * inquiry->stall_seconds);
    }
    /* Blocks that wait for each other get through only where all of them fit on the GPU at once. */
    bool may_wait_for_blocks =
        evidence->independent == RUN_PASSES && !witness_is_same_model(inquiry);
    evidence->may_wait =
        evidence->suspect == RUN_FAILS &&
        (may_wait_for_blocks ||
         (evidence->independent != RUN_PASSES && evidence->from_ptx != RUN_PASSES &&
          others_may_run_beside(inquiry->recording, trial->snapshot->entry)));
}
