/* Makes a launch again and again from the same inputs, and tells how its outcomes vary. */
#include "cuda_examine/launch_trial.h"

#include <sys/param.h>

enum { CANDIDATES = 3, MOST_FLIPS = 8 };

bool find_bit_flip(const LaunchTrial *trial, Patches right, Patches wrong, BitFlip *flip)
{
    SCOPED_ARENA(scratch);
    const Snapshot *snapshot = trial->snapshot;
    PatchDifferences differences = snapshot_differences(&scratch, snapshot, right, wrong);
    const PatchDifference *only = differences.items;
    if (differences.count != 1 || only->differing_bits != 1)
        return false;
    ByteRange place = {only->first_offset, 1};
    unsigned changed = *memory_range(&scratch, snapshot->before, right, only->buffer, place).start ^
                       *memory_range(&scratch, snapshot->before, wrong, only->buffer, place).start;
    *flip = (BitFlip){text_copy(trial->inquiry->arena, snapshot->kernel.name),
                      snapshot_buffer(snapshot, only->buffer)->address + place.offset,
                      (unsigned)(place.offset % 4 * 8) + (unsigned)__builtin_ctz(changed),
                      only->is_in_unchanged_page};
    return true;
}

static bool are_same(Patches one, Patches other)
{
    return (one.items == other.items && one.count == other.count) || patches_equal(one, other);
}

static Patches usual_outcome(const SnapshotRun *run)
{
    size_t best = 0, most = 0;
    for (size_t i = 0; i < CANDIDATES && i < run->rounds.count && 2 * most <= run->rounds.count;
         i++) {
        size_t same = 0;
        FOR_EACH (round, run->rounds)
            same += are_same(*round, run->rounds.items[i]);
        best = same > most ? i : best;
        most = MAX(same, most);
    }
    return run->rounds.items[best];
}

static bool deviates(const LaunchTrial *trial, Repeated *repetition, Patches outcome,
                     ValueDifferenceKind tolerated)
{
    BitFlip flip;
    if (are_same(repetition->usual, outcome) ||
        worst_difference(trial->snapshot, repetition->usual, outcome) <= tolerated)
        return false;
    if (repetition->has_other_deviation || !find_bit_flip(trial, repetition->usual, outcome, &flip))
        repetition->has_other_deviation = true;
    else if (repetition->flips.count < MOST_FLIPS)
        *LIST_ADD(trial->arena, &repetition->flips) = flip;
    return true;
}

Repeated repeat_launch(const LaunchTrial *trial, const PlayerDriver *driver, Patches in_play,
                       ValueDifferenceKind tolerated, unsigned rounds, double seconds)
{
    static const char name[] = "the launch repeated";
    Arena *arena = trial->arena;
    SnapshotRun run = run_alone(trial, driver, (PlayerOptions){0}, rounds, seconds);
    if (!made_launch(&run)) {
        tell(trial, name, "it does not get through on %s: %s.", driver->name, run.stop.text);
        return (Repeated){0};
    }
    Repeated repetition = {.rounds = (unsigned)run.rounds.count, .usual = usual_outcome(&run)};
    FOR_EACH (round, run.rounds)
        repetition.deviating += deviates(trial, &repetition, *round, tolerated);
    bool is_as_in_play = !deviates(trial, &repetition, in_play, tolerated);
    repetition.repeats = repetition.deviating ? SOMETIMES_OTHERWISE
                         : is_as_in_play      ? AS_IN_PLAY
                                              : NEVER_AS_IN_PLAY;
    const char *count = count_text(arena, repetition.rounds);
    if (repetition.deviating)
        tell(trial, name, "%s of %s repeats on %s differ from the usual outcome.",
             count_text(arena, repetition.deviating), count, driver->name);
    else
        tell(trial, name, "%s repeats on %s agree with each other%s with the play.", count,
             driver->name, is_as_in_play ? " and" : ", but not");
    return repetition;
}
