/* This is what the experiments on one launch share. Only the files behind cuda_examine.h use it. */
#pragma once

#include "cuda_examine/cuda_examine.h"

typedef struct {
    Inquiry *inquiry;
    Arena *arena; /* It ends with the examination, so a conclusion must not point into it. */
    const Snapshot *snapshot;
    KernelCode code;
    const char *number; /* This reads like "launch 4,211". */
    /* Each may be NULL. The second is the suspect with another build of the kernel. */
    const PlayerDriver *independent, *from_ptx;
    const char *stray_access; /* This reads like "writes past the end of ...", or is NULL. */
    /* The launch gave this under synccheck, which moves no buffer and changes all timing. */
    bool has_slowed_outcome;
    Patches slowed_outcome;
    Words facts; /* These sentences go into the summary, after its first line. */
} LaunchTrial;

LaunchTrial launch_trial_of(Arena *arena, Inquiry *inquiry, const Snapshot *snapshot);
/* Adds an experiment's outcome. The text goes on from "For launch 4,211, ". */
PRINTF_LIKE(3) void tell(const LaunchTrial *trial, const char *name, const char *format, ...);
PRINTF_LIKE(2) void state_fact(LaunchTrial *trial, const char *format, ...);
/* Where the options give no time limit, the inquiry's is used. */
SnapshotRun run_alone(const LaunchTrial *trial, const PlayerDriver *driver, PlayerOptions options,
                      unsigned rounds, double seconds);
static inline bool made_launch(const SnapshotRun *run)
{
    return run->stop.ending == PLAY_OK && run->rounds.count;
}
ValueDifferenceKind worst_difference(const Snapshot *snapshot, Patches one, Patches other);
/* `first` follows the launch's name in the first line. */
Conclusion conclude_trial(const LaunchTrial *trial, Ruling ruling, const char *first);
Conclusion conclusion_of_ruling(Arena *arena, Ruling ruling, Words lines);

/* These are in kernel_tests.c. The first runs memcheck and tries guard zones. */
Bounds test_bounds(LaunchTrial *trial, const PlayerDriver *driver);
Checked test_races(LaunchTrial *trial, const PlayerDriver *driver);
/* Tests the bounds, and tests them again with another build if an access is invalid and
 * `doubts_build` is set or the driver compiled the kernel. */
KernelTests test_kernel_bounds(LaunchTrial *trial, bool doubts_build);
const PlayerDriver *control_of(const LaunchTrial *trial);

/* This is in repeats.c. */
typedef struct {
    Repeats repeats;
    unsigned rounds, deviating;
    Patches usual;
    /* These are the outcomes that differ from the usual one, that of the play included. */
    BitFlips flips;
    bool has_other_deviation;
} Repeated;

/* Outcomes count as the same unless they differ by more than `tolerated`. */
Repeated repeat_launch(const LaunchTrial *trial, const PlayerDriver *driver, Patches in_play,
                       ValueDifferenceKind tolerated, unsigned rounds, double seconds);
/* Gives true if the outcomes differ in exactly one bit. */
bool find_bit_flip(const LaunchTrial *trial, Patches right, Patches wrong, BitFlip *flip);

/* These are in examine_call.c and examine_hang.c. */
bool is_beyond_limits(const Inquiry *inquiry, const PlayStop *stop);
void examine_hang(LaunchTrial *trial, StopEvidence *evidence);
