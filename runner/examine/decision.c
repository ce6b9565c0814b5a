#include "examine/decision.h"

static Decision on_app(Ground ground, FaultKind kind)
{
    return (Decision){ground, BLAME_APP, .kind = kind};
}

static Decision on_driver(Ground ground, FaultKind kind)
{
    return (Decision){ground, BLAME_DRIVER, .kind = kind};
}

static Decision harmless(Ground ground, FaultKind kind)
{
    return (Decision){ground, BLAME_NOBODY, kind, true};
}

static Decision undecided(Ground ground, FaultKind kind)
{
    return (Decision){ground, BLAME_NOBODY, .kind = kind};
}

static bool changes(Effect effect)
{
    return effect >= CHANGES_SOME;
}

static bool is_unsteady(const ValueEvidence *evidence)
{
    return evidence->suspect == SOMETIMES_OTHERWISE || evidence->suspect == NEVER_AS_IN_PLAY;
}

static bool reference_looks_wrong(const ValueEvidence *evidence)
{
    return evidence->has_reference && evidence->suspect == AS_IN_PLAY && evidence->for_suspect &&
           !evidence->for_reference && evidence->simulated.bearing <= REPORT_UNRELATED;
}

/* An experiment on a real driver shows undefined behaviour only if the launch is otherwise steady
 * there, and if Oclgrind did not run all of it and find none. A reference that looks wrong may
 * owe what it shows to its own compiler. */
static bool shows_app_fault(const ValueEvidence *evidence, Decision *decision)
{
    const Simulated *simulated = &evidence->simulated;
    bool is_cleared = simulated->coverage == SIMULATED_WHOLE && simulated->bearing == NO_REPORT;
    bool is_telling = evidence->repeating == CHANGES_NONE && !is_cleared;
    bool is_trusted = is_telling && !evidence->control_is_unsteady &&
                      (evidence->control_is_suspect || !reference_looks_wrong(evidence));
    if (simulated->bearing == REPORT_BEARS)
        *decision = on_app(BECAUSE_OF_REPORT, simulated->kind);
    else if (evidence->writes_outside && evidence->write_may_reach &&
             (!evidence->control_is_suspect || simulated->kind == FAULT_OUT_OF_BOUNDS))
        *decision = on_app(BECAUSE_OF_STRAY_WRITE, FAULT_OUT_OF_BOUNDS);
    else if (is_telling && changes(evidence->guard_fill) && !changes(evidence->reversing) &&
             !changes(evidence->leftovers))
        *decision = on_app(BECAUSE_OF_STRAY_READ, FAULT_OUT_OF_BOUNDS);
    else if (is_trusted && changes(evidence->leftovers) && !evidence->uses_atomics)
        *decision = on_app(BECAUSE_OF_LEFTOVERS, FAULT_UNINITIALISED_READ);
    else if (is_trusted && changes(evidence->reversing) && !evidence->uses_atomics &&
             !changes(evidence->nudging))
        *decision = on_app(BECAUSE_OF_RACE, FAULT_RACE);
    else if (evidence->flags_matter)
        *decision = on_app(BECAUSE_OF_FLAGS, FAULT_API_ERROR);
    else
        return false;
    return true;
}

static bool shows_no_harm(const ValueEvidence *evidence, Decision *decision)
{
    bool scatters = evidence->uses_reals && evidence->suspect == AS_IN_PLAY &&
                    evidence->scatter >= (evidence->is_off_by_one ? CHANGES_SOME : CHANGES_MOST) &&
                    evidence->simulated.bearing <= REPORT_UNRELATED;
    if (evidence->control_is_unsteady && !evidence->uses_atomics)
        return false;
    if (evidence->uses_atomics && evidence->reversing == CHANGES_MOST)
        *decision = harmless(BECAUSE_OF_ORDER, FAULT_NONE);
    else if (evidence->group_size == CHANGES_MOST)
        *decision = harmless(BECAUSE_OF_GROUP_SIZE, FAULT_NONE);
    else if (evidence->nudging == CHANGES_MOST || scatters)
        *decision = harmless(BECAUSE_OF_ROUNDING, FAULT_ROUNDING);
    else
        return false;
    return true;
}

/* Without Oclgrind, a race is ruled out only for a launch that is always right by itself and shares
 * no local memory, or for a fault that needs only one work-item. */
static bool leaves_app_in_doubt(const ValueEvidence *evidence, Ground *ground)
{
    Coverage coverage = evidence->simulated.coverage;
    bool is_all_tried = evidence->guard_fill && evidence->reversing;
    bool needs_no_simulator =
        (evidence->suspect == NEVER_AS_IN_PLAY && !evidence->uses_local_memory) ||
        (evidence->is_wrong_without_others && evidence->leftovers);
    bool is_clean = !evidence->writes_outside && !changes(evidence->group_size) &&
                    !changes(evidence->leftovers) && !changes(evidence->guard_fill) &&
                    !changes(evidence->reversing) &&
                    (evidence->control_is_suspect || !changes(evidence->repeating));
    if (evidence->simulated.bearing == REPORT_MAY_BEAR)
        *ground = OPEN_REPORT;
    else if (!coverage && !needs_no_simulator)
        *ground = OPEN_NOT_SIMULATED;
    else if (!is_clean)
        *ground = OPEN_APP_NOT_CLEAN;
    else if (!evidence->suspect || (evidence->uses_atomics && !evidence->reversing) ||
             (!is_all_tried && coverage != SIMULATED_WHOLE))
        *ground = OPEN_NOT_TESTED;
    else
        return false;
    return true;
}

Decision decide_difference(const ValueEvidence *evidence)
{
    Decision decision;
    Ground doubt;
    if (shows_app_fault(evidence, &decision) || shows_no_harm(evidence, &decision))
        return decision;
    if (evidence->is_branch_in_doubt && !is_unsteady(evidence))
        return undecided(OPEN_OTHER_BRANCH, FAULT_WRONG_VALUE);
    if (reference_looks_wrong(evidence))
        return undecided(OPEN_REFERENCE_WRONG, FAULT_WRONG_VALUE);
    if (leaves_app_in_doubt(evidence, &doubt))
        return undecided(doubt, FAULT_WRONG_VALUE);
    if (is_unsteady(evidence))
        return on_driver(BECAUSE_UNSTABLE, FAULT_WRONG_VALUE);
    if (evidence->uses_reals && (evidence->nudging != CHANGES_NONE || evidence->is_off_by_one))
        return undecided(OPEN_PARTLY_ROUNDING, FAULT_WRONG_VALUE);
    if (evidence->is_driver_specific)
        return undecided(OPEN_DRIVER_SPECIFIC, FAULT_WRONG_VALUE);
    if (evidence->for_suspect || evidence->reference_repeats != YES)
        return undecided(OPEN_WITNESSES_SPLIT, FAULT_WRONG_VALUE);
    return evidence->for_reference ? on_driver(BECAUSE_OF_WITNESS, FAULT_WRONG_VALUE)
                                   : undecided(OPEN_NO_WITNESS, FAULT_WRONG_VALUE);
}

/* A refused launch runs no code, so nothing in the kernel can be the reason. */
static Decision decide_against_driver(const FailureEvidence *evidence)
{
    FaultKind kind = evidence->kind;
    Coverage coverage = evidence->simulated.coverage;
    bool runs_code = evidence->is_launch && kind != FAULT_API_ERROR;
    bool is_right_alone = evidence->suspect == RUN_PASSES;
    if (evidence->simulated.bearing == REPORT_MAY_BEAR)
        return undecided(OPEN_REPORT, kind);
    if (runs_code && !coverage && (!is_right_alone || evidence->uses_local_memory))
        return undecided(OPEN_NOT_SIMULATED, kind);
    if (evidence->is_branch_in_doubt && !is_right_alone)
        return undecided(OPEN_OTHER_BRANCH, kind);
    if (evidence->is_line_in_doubt)
        return undecided(OPEN_LINE_IN_DOUBT, kind);
    if (evidence->may_depend_on_others)
        return undecided(OPEN_OTHER_CALLS, kind);
    if (evidence->may_wait)
        return undecided(OPEN_MAY_WAIT, kind);
    unsigned witnesses =
        evidence->passes + is_right_alone + (runs_code && coverage) + evidence->passed_in_recording;
    return evidence->passes && witnesses >= 2 ? on_driver(BECAUSE_OF_WITNESS, kind)
                                              : undecided(OPEN_NO_WITNESS, kind);
}

Decision decide_failure(const FailureEvidence *evidence)
{
    FaultKind kind = evidence->kind;
    bool all_fail = evidence->fails && !evidence->passes && evidence->suspect != RUN_PASSES;
    if (evidence->is_invalid)
        return on_app(BECAUSE_OF_INVALID_CALL, kind);
    if (evidence->simulated.bearing == REPORT_BEARS)
        return on_app(BECAUSE_OF_REPORT,
                      evidence->simulated.kind == FAULT_OUT_OF_BOUNDS && kind != FAULT_HANG
                          ? FAULT_OUT_OF_BOUNDS
                          : kind);
    if (evidence->leaves_buffer)
        return on_app(BECAUSE_OF_STRAY_WRITE, FAULT_OUT_OF_BOUNDS);
    if (evidence->is_slow || evidence->may_be_slow)
        return undecided(OPEN_SLOW, evidence->is_slow ? FAULT_NONE : kind);
    if (evidence->is_beyond_claims)
        return undecided(OPEN_BEYOND_CLAIMS, kind);
    /* Two drivers may share a compiler, and so a crash. */
    if (all_fail && kind == FAULT_CRASH)
        return undecided(evidence->simulated.coverage ? OPEN_WITNESSES_SPLIT : OPEN_NOT_SIMULATED,
                         kind);
    if (all_fail)
        return on_app(BECAUSE_ALL_FAIL, kind);
    return evidence->fails ? undecided(OPEN_WITNESSES_SPLIT, kind)
                           : decide_against_driver(evidence);
}

const char *what_would_settle(Ground ground)
{
    static const char *const sentences[GROUND_COUNT] = {
        [OPEN_REFERENCE_WRONG] = "The reference looks wrong, and not the suspect. Explaining again "
                                 "with the two drivers exchanged would decide.",
        [OPEN_REPORT] = "What Oclgrind reports may or may not be the cause. Mending it in the "
                        "kernel and running the reproducer again would decide.",
        [OPEN_APP_NOT_CLEAN] = "An experiment speaks against the kernel, but does not show the "
                               "cause. A reading of the kernel in the reproducer would decide.",
        [OPEN_NOT_TESTED] = "Some tests of the app could not be made. A --reference that can build "
                            "the kernel from its source would decide.",
        [OPEN_NOT_SIMULATED] = "Undefined behaviour in the kernel is not ruled out. Running the "
                               "reproducer under `oclgrind --data-races --uninitialized` would "
                               "decide.",
        [OPEN_PARTLY_ROUNDING] = "Rounding may explain this. An error bound for the kernel, from "
                                 "its author, would decide.",
        [OPEN_DRIVER_SPECIFIC] = "No other driver need give the same here. Another version of the "
                                 "same vendor's driver would decide, if it differs too.",
        [OPEN_OTHER_BRANCH] = "The cause may lie in the lines that only the suspect compiles. A "
                              "reading of those, or a --reference that compiles them too, would "
                              "decide.",
        [OPEN_NO_WITNESS] = "No second witness could make the call. One more driver, such as PoCL "
                            "or Oclgrind, would decide.",
        [OPEN_WITNESSES_SPLIT] = "The witnesses do not settle it. Running the reproducer on "
                                 "another vendor's driver would decide.",
        [OPEN_BEYOND_CLAIMS] = "That is no fault of the driver. Whether the app is meant to run on "
                               "such a device would decide, and its project can say.",
        [OPEN_LINE_IN_DOUBT] = "Reading that line against the rules of OpenCL C would decide.",
        [OPEN_OTHER_CALLS] = "The error may be about the app's handles or about all its memory. "
                             "Running the app under `oclgrind --check-api` would decide.",
        [OPEN_SLOW] = "The launch may only be slow. A longer --stall-timeout would decide.",
        [OPEN_MAY_WAIT] = "Its work-items may wait for each other, which no driver has to allow. A "
                          "reading of the kernel's loops would decide.",
    };
    return sentences[ground];
}
