/* Finds out whose fault it is that a launch faults, hangs, is refused or leaves its buffers. */
#include "cuda_examine/launch_trial.h"
#include "cuda_image/driver_errors.h"
#include "inquiry/cuda_progress.h"

/* These limits are the same for all devices that CUDA still supports. */
static const char *invalid_shape(const WorkRange *range)
{
    static const uint64_t most_threads[] = {1024, 1024, 64},
                          most_blocks[] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
    uint64_t threads = 1;
    for (uint64_t i = 0; i < range->dimensions && i < COUNT_OF(most_threads); i++) {
        if (!range->local[i] || !range->global[i])
            return "Its grid or its block is empty.";
        if (range->global[i] / range->local[i] > most_blocks[i])
            return "Its grid is larger than CUDA allows.";
        if (range->local[i] > most_threads[i] || (threads *= range->local[i]) > most_threads[0])
            return "Its block has more threads than CUDA allows.";
    }
    return NULL;
}

static RunEnd try_alone(LaunchTrial *trial, const PlayerDriver *driver, const PlayStop *stop,
                        Snapshot *gets_outcome)
{
    static const char name[] = "the launch by itself";
    PlayerOptions options = {0};
    if (!driver)
        return RUN_NOT_MADE;
    if (stop->ending == PLAY_LEFT_BUFFER)
        options = (PlayerOptions){.guard_bytes = GUARD_ZONE_BYTES, .guard_fill = FILL_PATTERN};
    SnapshotRun run = run_alone(trial, driver, options, 1, 0);
    /* The launch may write just the pattern. */
    if (options.guard_bytes && made_launch(&run)) {
        options.guard_fill = 0;
        run = run_alone(trial, driver, options, 1, 0);
    }
    if (!made_launch(&run)) {
        bool fails = run.stop.ending == stop->ending && run.stop.entry;
        tell(trial, name, "on %s it %s: %s.", driver->name, fails ? "fails" : "could not be made",
             run.stop.text);
        if (fails && driver != trial->inquiry->suspect)
            state_fact(trial, "It goes wrong in the same way on %s.", driver->name);
        return fails ? RUN_FAILS : RUN_NOT_MADE;
    }
    tell(trial, name, "on %s it gets through.", driver->name);
    state_fact(trial, "By itself it gets through on %s.", driver->name);
    if (!gets_outcome->has_expected && driver != trial->from_ptx) {
        gets_outcome->has_expected = true;
        gets_outcome->expected = patches_kept(trial->inquiry->arena, run.rounds.items[0]);
    }
    return RUN_PASSES;
}

/* A kernel that hangs would hang in each of its tests too, so those are made only where it ends. */
static void test_kernel(LaunchTrial *trial, StopEvidence *evidence)
{
    KernelTests *tests = &evidence->tests;
    bool by_witness = evidence->independent == RUN_PASSES;
    bool by_build = !by_witness && tests->is_compiled && evidence->from_ptx == RUN_PASSES;
    if (evidence->kind != FAULT_HANG || by_witness)
        *tests = test_kernel_bounds(trial, evidence->from_ptx == RUN_PASSES);
    if (blame_of(rule_on_stop(evidence).basis) == BLAME_APP || (!by_witness && !by_build))
        return;
    if (by_build && !tests->tried_ptx) {
        tests->tried_ptx = true;
        tests->from_ptx = test_bounds(trial, trial->from_ptx);
    }
    tests->races = test_races(trial, by_witness ? trial->independent : trial->from_ptx);
}

static void try_in_plays(LaunchTrial *trial, StopEvidence *evidence, const PlayStop *stop)
{
    Inquiry *inquiry = trial->inquiry;
    const PlayerDriver *witness = evidence->independent == RUN_PASSES ? trial->independent
                                  : trial->code.is_compiled           ? trial->from_ptx
                                                                      : NULL;
    evidence->fails_again = play_to_stop(inquiry, inquiry->suspect, stop) == RUN_FAILS;
    state_fact(trial, "Another play %s at the same launch.",
               evidence->fails_again ? "fails" : "does not fail");
    evidence->witness_plays =
        evidence->fails_again && witness && play_to_stop(inquiry, witness, stop) == RUN_PASSES;
}

static const char *first_line(const LaunchTrial *trial, Ruling ruling, const PlayStop *stop)
{
    Arena *arena = trial->arena;
    const char *suspect = trial->inquiry->suspect->name;
    bool strays = ruling.basis == APP_LEAVES_BUFFERS;
    switch (stop->ending) {
    case PLAY_HUNG:
        return text_format(arena, "%s on %s",
                           ruling.basis == UNSURE_SLOW ? "takes too long" : "does not end",
                           suspect);
    case PLAY_LEFT_BUFFER:
        return strays && trial->stray_access
                   ? trial->stray_access
                   : text_format(arena, "writes outside its buffers on %s", suspect);
    case PLAY_CRASHED:
        return text_format(arena, "%sfaults on %s: %s",
                           strays ? "makes an invalid access to memory, and " : "", suspect,
                           stop->text);
    default:
        return text_format(arena, "fails on %s: %s", suspect, stop->text);
    }
}

Conclusion examine_cuda_stop(Inquiry *inquiry, ExaminedLaunch *launch, const PlayStop *stop)
{
    SCOPED_ARENA(arena);
    Snapshot *snapshot = &launch->snapshot;
    LaunchTrial trial = launch_trial_of(&arena, inquiry, snapshot);
    FaultKind kind = kind_of_stop(stop);
    const char *invalid = invalid_shape(&snapshot->call.range);
    StopEvidence evidence = {kind,
                             .runs_kernel = kind != FAULT_API_ERROR && kind != FAULT_BUILD_FAILURE,
                             .passed_for_app = app_got_through(inquiry->recording, snapshot->entry),
                             .ends_process =
                                 kind == FAULT_CRASH && !cuda_error_is_sticky(stop->status),
                             .is_invalid = invalid,
                             .is_beyond_limits = is_beyond_limits(inquiry, stop),
                             .tests.is_compiled = trial.code.is_compiled};
    if (invalid)
        state_fact(&trial, "%s", invalid);
    if (kind == FAULT_HANG) {
        examine_hang(&trial, &evidence);
    } else {
        evidence.independent = try_alone(&trial, trial.independent, stop, snapshot);
        evidence.suspect = try_alone(&trial, inquiry->suspect, stop, snapshot);
        evidence.from_ptx =
            try_alone(&trial, evidence.runs_kernel ? trial.from_ptx : NULL, stop, snapshot);
    }
    if (evidence.runs_kernel && !evidence.is_slow)
        test_kernel(&trial, &evidence);
    if (rule_on_stop(&evidence).basis == UNSURE_CHANCE)
        try_in_plays(&trial, &evidence, stop);
    Ruling ruling = rule_on_stop(&evidence);
    /* A GPU that drives a screen ends any launch after some seconds. */
    if (kind == FAULT_CRASH && stop->status == CUDA_ERROR_LAUNCH_TIMEOUT &&
        ruling.basis != APP_LEAVES_BUFFERS)
        ruling = (Ruling){UNSURE_LIMITS, FAULT_HANG};
    if (ruling.basis == APP_FAILS_EVERYWHERE && kind == FAULT_HANG)
        state_fact(&trial, "If it may rightly take even longer, give a larger --stall-timeout.");
    if (ruling.basis == DRIVER_MISCOMPILES)
        state_fact(&trial, "A variable that the kernel never sets could have the same effect.");
    launch->was_examined = true;
    launch->basis = ruling.basis;
    launch->writes_outside = shows_write_outside(&evidence.tests.bounds);
    launch->needs_guard_zones = kind == FAULT_OUT_OF_BOUNDS;
    launch->goes_wrong_alone = evidence.suspect == RUN_FAILS;
    return conclude_trial(&trial, ruling, first_line(&trial, ruling, stop));
}
