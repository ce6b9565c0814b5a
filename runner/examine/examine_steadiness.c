/* A variant is compared with a baseline from another process. What it changes means nothing if the
 * control gives other values there anyway. */
#include "examine/value_trial.h"

enum { LIKE_SIZE_FACTOR = 32 };

static const char name[] = "steadiness";

static bool has_any_effect(const ValueEvidence *evidence)
{
    const Effect effects[] = {evidence->nudging, evidence->guard_fill, evidence->reversing,
                              evidence->group_size, evidence->leftovers};
    FOR_EACH_ROW (effect, effects) {
        if (*effect >= CHANGES_SOME)
            return true;
    }
    return false;
}

static bool gives_baseline_again(ValueTrial *trial)
{
    SCOPED_ARENA(scratch);
    Examination exam = trial->exam;
    Movement movement = {0};
    exam.arena = &scratch;
    ExcerptRun run = run_on(&exam, exam.excerpt, trial->control, trial->options, 1);
    if (got_through(&run))
        movement_add(&trial->dispute, trial->baseline, *run.rounds.items, &movement);
    return movement_effect(&trial->dispute, movement, LIKE_SIZE_FACTOR) == CHANGES_NONE;
}

/* Guard zones full of zeros steady a launch that reads outside its buffers. */
static void check_guarded_baseline(ValueTrial *trial)
{
    trial->has_checked_guards = true;
    if (gives_baseline_again(trial))
        return;
    trial->evidence.guard_fill = NOT_TRIED;
    trial->evidence.control_is_unsteady = true;
    trial->signs[FAULT_OUT_OF_BOUNDS] = NULL;
    tell_outcome(&trial->exam, name, "the values on %s change with the same guard zones too.",
                 trial->control->name);
}

void check_control_is_steady(ValueTrial *trial)
{
    Examination *exam = &trial->exam;
    ValueEvidence *evidence = &trial->evidence;
    bool has_played = exam->excerpt == trial->played && trial->control == exam->inquiry->reference;
    bool is_known_steady = has_played && evidence->reference_repeats == YES;
    /* Atomics may come in another order in any run, and the decision allows for that. */
    if (evidence->uses_atomics && evidence->guard_fill < CHANGES_SOME)
        return;
    if (evidence->guard_fill >= CHANGES_SOME && !trial->has_checked_guards && !is_known_steady)
        check_guarded_baseline(trial);
    if (!trial->has_checked_steadiness && (has_played || has_any_effect(evidence))) {
        trial->has_checked_steadiness = true;
        evidence->control_is_unsteady |=
            evidence->repeating != CHANGES_NONE ||
            (has_played ? !is_known_steady
                        : !trial->has_checked_guards && !gives_baseline_again(trial));
        if (evidence->control_is_unsteady)
            tell_outcome(exam, name,
                         "%s does not always give the same values, so what a variant of the launch "
                         "changes there proves nothing.",
                         trial->control->name);
    }
    if (evidence->control_is_unsteady)
        trial->signs[FAULT_RACE] = trial->signs[FAULT_UNINITIALISED_READ] = NULL;
}
