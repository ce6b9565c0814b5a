/* Finds out why a launch gives other values from the same inputs. */
#include "cuda_examine/value_evidence.h"

static void state_values(LaunchTrial *trial, const Conclusion *conclusion, const char *other)
{
    const BufferDifference *worst = conclusion->differences.items;
    if (!conclusion->differences.count || !worst->difference.values.count)
        return;
    const DifferingValue *value = worst->difference.values.items;
    Words facts = {0};
    words_format(trial->arena, &facts, "In %s, %s. Element %s is %s; %s gives %s.", worst->buffer,
                 value_difference_text(trial->arena, &worst->difference),
                 count_text(trial->arena, value->element), value->actual, other, value->expected);
    words_extend(trial->arena, &facts, trial->facts);
    trial->facts = facts;
}

static void state_evidence(DifferenceTrial *values, Basis basis)
{
    LaunchTrial *trial = &values->trial;
    const DifferenceEvidence *evidence = &values->evidence;
    const Repeated *suspect = &values->on_suspect, *witness = &values->on_witness;
    if (evidence->recurs && evidence->is_right_alone)
        state_fact(trial,
                   "It is right by itself, but goes wrong in just that way in another play.");
    else if (suspect->deviating)
        state_fact(trial, "By itself it varies in %u of %u repeats.", suspect->deviating,
                   suspect->rounds);
    else if (evidence->is_right_alone)
        state_fact(trial, "By itself it is right in %u repeats.", suspect->rounds);
    if (trial->independent && witness->rounds)
        state_fact(trial, "On %s it %s in %u repeats.", values->witness->name,
                   witness->deviating ? "varies too" : "is steady", witness->rounds);
    if (blame_of(basis) == BLAME_DRIVER && evidence->tests.bounds.memcheck == CHECK_CLEAN)
        state_fact(trial, "compute-sanitizer finds no bug in the kernel.");
    if (basis == DRIVER_MISCOMPILES)
        state_fact(trial,
                   "The recorded run, which passed, sides against the code that the driver "
                   "compiled.%s",
                   trial->code.is_compiled ? ""
                                           : " The app does not use that code on this device.");
}

static void state_assumption(DifferenceTrial *values, Basis basis)
{
    LaunchTrial *trial = &values->trial;
    const DifferenceEvidence *evidence = &values->evidence;
    const char *trusted =
        evidence->witness == WITNESS_CHECKSUMS ? "the good host is right, and that "
        : evidence->recording_sides_with_witness || evidence->ptx_sides_with_witness
            ? ""
            : "the reference is right, and that ";
    if (basis == DRIVER_FAILS_ALONE && evidence->suspect == AS_IN_PLAY)
        state_fact(trial,
                   "This assumes that %sthe kernel has no race in global memory, which no tool "
                   "finds.",
                   trusted);
    else if (basis == APP_RACES && evidence->is_same_card && !evidence->varies_mostly)
        state_fact(trial, "This assumes that the card is stable, since the values seldom vary.");
    else if (basis == APP_LEAVES_BUFFERS && evidence->tests.bounds.reads_outside != YES)
        state_fact(trial, "That is a bug, but it need not be why the values differ.");
}

static Conclusion conclude_values(DifferenceTrial *values, ExaminedLaunch *launch, Ruling ruling,
                                  const char *first)
{
    LaunchTrial *trial = &values->trial;
    const char *suspect = trial->inquiry->suspect->name;
    launch->was_examined = true;
    launch->basis = ruling.basis;
    launch->writes_outside = shows_write_outside(&values->evidence.tests.bounds);
    launch->needs_guard_zones = ruling.basis == APP_LEAVES_BUFFERS;
    launch->goes_wrong_alone = values->evidence.suspect == AS_IN_PLAY;
    if (ruling.basis == APP_LEAVES_BUFFERS)
        first = trial->stray_access ? trial->stray_access : "writes outside its memory";
    else if (ruling.basis == APP_RACES)
        first = "has a race: its values change from run to run";
    else if (ruling.basis == DRIVER_IS_UNSTABLE)
        first = text_format(trial->arena, "gives wrong values by chance on %s, which is unstable",
                            suspect);
    return conclude_trial(trial, ruling, first);
}

Conclusion examine_cuda_difference(Inquiry *inquiry, ExaminedLaunch *launch, Patches actual)
{
    SCOPED_ARENA(arena);
    Snapshot *snapshot = &launch->snapshot;
    DifferenceTrial values = difference_trial_of(&arena, inquiry, snapshot, actual);
    DifferenceEvidence *evidence = &values.evidence;
    Conclusion described = {0};
    evidence->is_last_digits = worst_difference(snapshot, values.expected, actual) <= ROUNDING_ONLY;
    values.tolerated = evidence->may_use_atomics && !evidence->is_last_digits ? ROUNDING_ONLY
                                                                              : SAME_IN_OTHER_ORDER;
    gather_value_evidence(&values);
    Ruling ruling = rule_on_difference(evidence);
    /* With one card, either play may be the one that went wrong. */
    bool is_exchanged = !values.trial.independent && evidence->is_right_alone &&
                        outcomes_agree(&values, actual, values.on_suspect.usual);
    snapshot->expected = is_exchanged ? actual : values.expected;
    describe_differences(inquiry->arena, snapshot, snapshot->expected,
                         is_exchanged ? values.expected : actual, &described.differences);
    bool is_itself = is_exchanged || evidence->witness == WITNESS_NONE;
    state_values(&values.trial, &described, is_itself ? "another play" : values.witness->name);
    state_evidence(&values, ruling.basis);
    state_assumption(&values, ruling.basis);
    Conclusion conclusion =
        conclude_values(&values, launch, ruling,
                        text_format(&arena, "gives other values on %s, from the same inputs",
                                    inquiry->suspect->name));
    conclusion.differences = described.differences;
    return conclusion;
}

Conclusion examine_wrong_checksum(Inquiry *inquiry, ExaminedLaunch *launch, Patches actual,
                                  WrongChecksum wrong)
{
    SCOPED_ARENA(arena);
    const Snapshot *snapshot = &launch->snapshot;
    const LaunchChecksums *good = inquiry->cuda.checksums;
    DifferenceTrial values = difference_trial_of(&arena, inquiry, snapshot, actual);
    LaunchTrial *trial = &values.trial;
    DifferenceEvidence *evidence = &values.evidence;
    values.on_suspect =
        repeat_launch(trial, inquiry->suspect, actual, SAME_BYTES, FEW_ROUNDS, FEW_SECONDS);
    evidence->witness = WITNESS_CHECKSUMS;
    evidence->suspect = values.on_suspect.repeats;
    evidence->is_one_bit = !values.on_suspect.has_other_deviation;
    evidence->varies_mostly = values.on_suspect.deviating && varies_often(&values.on_suspect);
    evidence->recurs =
        wrong.recurs && (evidence->suspect == AS_IN_PLAY || recurs_in_plays(&values));
    evidence->inputs_may_differ = wrong.inputs_may_differ;
    evidence->is_same_code =
        text_equal(good->device, inquiry->cuda.cards.items->model) &&
        (!trial->code.is_compiled || !trial->code.may_use_reals || wrong.is_same_driver);
    state_fact(trial, "After it, %s has another checksum than on the good host's %s.",
               snapshot_buffer_title(&arena, snapshot, wrong.buffer), good->device);
    evidence->tests = test_kernel_bounds(trial, false);
    evidence->tests.races = test_races(trial, inquiry->suspect);
    compare_slowed_outcome(&values, &values.on_suspect);
    Ruling ruling = rule_on_difference(evidence);
    state_evidence(&values, ruling.basis);
    state_assumption(&values, ruling.basis);
    state_fact(trial, "`boinc-replay extract --launch %llu` on the good host gives the reproducer.",
               (unsigned long long)snapshot->launch);
    return conclude_values(
        &values, launch, ruling,
        text_format(&arena, "is the first that gives other values on %s", inquiry->suspect->name));
}

Conclusion examine_guard_fills(Inquiry *inquiry, ExaminedLaunch *launch)
{
    SCOPED_ARENA(arena);
    DifferenceTrial values = difference_trial_of(&arena, inquiry, &launch->snapshot, (Patches){0});
    values.evidence.tests = test_kernel_bounds(&values.trial, false);
    return conclude_values(&values, launch, rule_on_guard_fills(&values.evidence.tests),
                           "gives other values with other bytes around its buffers");
}
