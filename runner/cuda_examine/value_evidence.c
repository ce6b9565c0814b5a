#include "cuda_examine/value_evidence.h"

#include "inquiry/cuda_drivers.h"
#include "recording/walk.h"

#include <sys/param.h>

enum { MANY_ROUNDS = 300, MANY_SECONDS = 5 };
/* The witness has to be steady for this many times the repeats that the suspect took to vary. */
enum { OUTLASTING_FACTOR = 20, OUTLASTING_SECONDS = 30, MOST_OUTLASTING_ROUNDS = 100000 };
enum { LOW_BITS = 2, MOST_FLIPS_OF_KERNEL = 8 };

static bool task_goes_wrong(const Inquiry *inquiry)
{
    const char *verdict = recording_facts(inquiry->recording)->verdict;
    return !inquiry->play_is_as_recorded || text_equal(verdict, verdict_word(VERDICT_FAIL)) ||
           text_equal(verdict, verdict_word(VERDICT_HANG));
}

DifferenceTrial difference_trial_of(Arena *arena, Inquiry *inquiry, const Snapshot *snapshot,
                                    Patches actual)
{
    DifferenceTrial values = {launch_trial_of(arena, inquiry, snapshot), .actual = actual,
                              .expected = snapshot->expected, .witness = inquiry->suspect};
    KernelCode code = values.trial.code;
    bool by_ptx = code.has_ptx && inquiry->reference && inquiry->reference->build_options;
    if (by_ptx || values.trial.independent)
        values.witness = inquiry->reference;
    values.evidence = (DifferenceEvidence){
        .witness = values.trial.independent ? WITNESS_INDEPENDENT
                   : by_ptx                 ? WITNESS_PTX
                                            : WITNESS_NONE,
        .is_same_card = witness_is_same_card(inquiry),
        .is_same_model = witness_is_same_model(inquiry),
        .is_same_code = sides_run_same_code(inquiry, code),
        .uses_atomics = code.uses_atomics,
        .may_use_atomics = code.may_use_atomics,
        .may_use_reals = code.may_use_reals,
        .may_use_shared_memory = code.may_use_shared_memory,
        .recording_sides_with_witness =
            inquiry->recording_sides_with_reference && !inquiry->play_is_as_recorded,
        .recording_sides_with_suspect = inquiry->recording_sides_with_suspect,
        .task_goes_wrong = task_goes_wrong(inquiry),
        .tests.is_compiled = code.is_compiled};
    return values;
}

bool sides_run_same_code(const Inquiry *inquiry, KernelCode code)
{
    if (inquiry->reference && inquiry->reference->build_options)
        return !code.has_ptx;
    return witness_is_same_model(inquiry) &&
           (!code.is_compiled || witness_has_same_library(inquiry));
}

bool outcomes_agree(const DifferenceTrial *values, Patches one, Patches other)
{
    return worst_difference(values->trial.snapshot, one, other) <=
           (values->evidence.is_same_code ? values->tolerated : ROUNDING_ONLY);
}

bool varies_often(const Repeated *repetition)
{
    return !repetition->deviating || 4 * repetition->deviating >= repetition->rounds;
}

static void weigh_repeats(DifferenceTrial *values)
{
    DifferenceEvidence *evidence = &values->evidence;
    const Repeated *suspect = &values->on_suspect, *witness = &values->on_witness;
    evidence->suspect = suspect->repeats;
    evidence->on_witness = witness->repeats;
    evidence->varies_mostly =
        suspect->deviating + witness->deviating && varies_often(suspect) && varies_often(witness);
    evidence->is_right_alone = suspect->rounds && witness->rounds && !evidence->varies_mostly &&
                               outcomes_agree(values, witness->usual, suspect->usual);
    BitFlip flip;
    bool play_has_one = find_bit_flip(&values->trial, values->expected, values->actual, &flip);
    evidence->is_low_bit = play_has_one && flip.bit < LOW_BITS;
    evidence->is_one_bit = !suspect->has_other_deviation && !witness->has_other_deviation &&
                           (play_has_one || suspect->flips.count + witness->flips.count);
}

static bool recurs_in_play(const DifferenceTrial *values)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    const Inquiry *inquiry = values->trial.inquiry;
    const Snapshot *snapshot = values->trial.snapshot;
    Patches changes;
    experiment_status(inquiry->experiment, "playing up to the launch again");
    bool played = start_play(&scratch, inquiry, inquiry->suspect,
                             (PlayerOptions){.stall_seconds = inquiry->stall_seconds}, &player) &&
                  player_play(&player, snapshot->entry - 1) &&
                  memory_restore(snapshot->before, (Patches){0}, &player) &&
                  player_play(&player, snapshot->entry) &&
                  memory_changes(&scratch, snapshot->before, &player, &changes);
    bool recurs = played && patches_equal(changes, values->actual);
    tell(&values->trial, "another play", "it %s on %s.",
         recurs ? "gives the same wrong values" : "does not give those values again",
         inquiry->suspect->name);
    return recurs;
}

/* Some faults of a driver need all the launches that came before. A rare race may come out in the
 * same way once more, but hardly twice. */
bool recurs_in_plays(const DifferenceTrial *values)
{
    enum { PLAYS = 2 };
    int count = 0;
    while (count < PLAYS && recurs_in_play(values))
        count++;
    return count == PLAYS;
}

/* A race in global memory may come out in the same way each time, until the timing changes. */
void compare_slowed_outcome(DifferenceTrial *values, const Repeated *usual)
{
    LaunchTrial *trial = &values->trial;
    values->evidence.depends_on_timing =
        trial->has_slowed_outcome && usual->rounds && !usual->deviating &&
        worst_difference(trial->snapshot, usual->usual, trial->slowed_outcome) > values->tolerated;
    if (values->evidence.depends_on_timing)
        state_fact(trial, "It gives other values again when compute-sanitizer slows it down.");
}

static void repeat_on_both(DifferenceTrial *values)
{
    LaunchTrial *trial = &values->trial;
    const PlayerDriver *suspect = trial->inquiry->suspect;
    values->on_suspect =
        repeat_launch(trial, suspect, values->actual, values->tolerated, FEW_ROUNDS, FEW_SECONDS);
    values->on_witness = repeat_launch(trial, values->witness, values->expected, values->tolerated,
                                       FEW_ROUNDS, FEW_SECONDS);
    weigh_repeats(values);
    DifferenceEvidence *evidence = &values->evidence;
    if (trial->independent && evidence->suspect != AS_IN_PLAY && evidence->is_right_alone)
        evidence->recurs = recurs_in_plays(values);
    if (evidence->recurs || !evidence->is_right_alone)
        return;
    values->on_suspect =
        repeat_launch(trial, suspect, values->actual, values->tolerated, MANY_ROUNDS, MANY_SECONDS);
    weigh_repeats(values);
}

static uint64_t launches_so_far(const Inquiry *inquiry, const Snapshot *snapshot)
{
    SCOPED_ARENA(scratch);
    uint64_t count = 0;
    Walk walk = walk_begin(&scratch, inquiry->recording);
    while (walk_next(&walk) && walk.entry->number <= snapshot->entry)
        count += text_equal(walk_kernel(&walk), snapshot->kernel.name);
    return count;
}

/* Each earlier launch of the kernel was a chance to go wrong too. */
static void try_to_outlast(DifferenceTrial *values)
{
    LaunchTrial *trial = &values->trial;
    const Repeated *suspect = &values->on_suspect;
    uint64_t tries = launches_so_far(trial->inquiry, trial->snapshot) + suspect->rounds;
    uint64_t needed = OUTLASTING_FACTOR * (tries / (suspect->deviating + 1) + 1);
    values->on_witness =
        repeat_launch(trial, values->witness, values->expected, values->tolerated,
                      (unsigned)MIN(needed, MOST_OUTLASTING_ROUNDS), OUTLASTING_SECONDS);
    weigh_repeats(values);
    values->evidence.witness_outlasts = values->on_witness.rounds >= needed;
}

static bool is_worth_keeping(const Inquiry *inquiry, const BitFlip *flip)
{
    size_t count = 0;
    FOR_EACH (kept, inquiry->cuda.flips) {
        if (kept->address == flip->address && text_equal(kept->kernel, flip->kernel))
            return false;
        count += text_equal(kept->kernel, flip->kernel);
    }
    return count < MOST_FLIPS_OF_KERNEL;
}

/* Flips count only for a kernel whose tests are clean, and that has no other way to vary. */
static void count_flips(DifferenceTrial *values)
{
    Inquiry *inquiry = values->trial.inquiry;
    DifferenceEvidence *evidence = &values->evidence, if_proven = *evidence;
    BitFlips flips = {0};
    if_proven.card_flips_bits = true;
    if (!evidence->is_one_bit || evidence->recurs ||
        rule_on_difference(&if_proven).basis != DRIVER_IS_UNSTABLE)
        return;
    LIST_EXTEND(values->trial.arena, &flips, values->on_suspect.flips);
    if (!values->trial.independent)
        LIST_EXTEND(values->trial.arena, &flips, values->on_witness.flips);
    FOR_EACH (flip, flips)
        if (is_worth_keeping(inquiry, flip) &&
            (flip->is_in_unwritten_page || !evidence->varies_mostly))
            *LIST_ADD(inquiry->arena, &inquiry->cuda.flips) = *flip;
    evidence->card_flips_bits = flips_prove_card(inquiry->cuda.flips);
    if (evidence->card_flips_bits)
        state_fact(
            &values->trial,
            "Single bits went wrong at least %zu times, at unrelated places that no one race "
            "explains.",
            inquiry->cuda.flips.count);
}

static void ask_other_build(DifferenceTrial *values)
{
    LaunchTrial *trial = &values->trial;
    SnapshotRun run = run_alone(trial, trial->from_ptx, (PlayerOptions){0}, 1, 0);
    bool agrees =
        made_launch(&run) && outcomes_agree(values, values->expected, run.rounds.items[0]);
    values->evidence.ptx_sides_with_witness = agrees && trial->code.is_compiled;
    tell(trial, "second witness", "%s %s the reference's values.", trial->from_ptx->name,
         agrees ? "gives" : "does not give");
}

void gather_value_evidence(DifferenceTrial *values)
{
    LaunchTrial *trial = &values->trial;
    DifferenceEvidence *evidence = &values->evidence;
    repeat_on_both(values);
    if (rule_on_difference(evidence).basis == HARMLESS_OTHER_BUILD)
        return;
    evidence->tests = test_kernel_bounds(trial, evidence->witness == WITNESS_PTX);
    evidence->tests.races = test_races(trial, control_of(trial));
    if (trial->independent)
        compare_slowed_outcome(values, &values->on_witness);
    if (!trial->independent || rule_on_difference(evidence).basis == UNSURE_CHANCE)
        count_flips(values);
    Basis basis = rule_on_difference(evidence).basis;
    if (trial->independent && basis == UNSURE_CHANCE)
        try_to_outlast(values);
    else if (basis == UNSURE_OTHER_MODEL && trial->code.is_compiled)
        ask_other_build(values);
}
