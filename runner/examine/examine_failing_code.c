/* Tests the code of a launch that crashed, hung or left its buffer. */
#include "base/clock.h"
#include "examine/arithmetic.h"
#include "examine/failure_trial.h"

enum { SMALL_LAUNCH_ITEMS = 1 << 16, PATIENCE = 3 };

typedef struct {
    const FailureTrial *trial;
    Answer passes_in_reverse, passes_with_guards;
} Weighing;

static Bearing weigh_report(const void *context, const OclgrindReport *report)
{
    const Weighing *weighing = context;
    const FailureEvidence *evidence = &weighing->trial->evidence;
    bool is_stray_write = evidence->kind == FAULT_OUT_OF_BOUNDS;
    bool is_repeated = evidence->suspect == RUN_FAILS || evidence->fails;
    Bearing if_repeated = is_repeated && !is_stray_write ? REPORT_BEARS : REPORT_MAY_BEAR;
    switch (report->kind) {
    case OCLGRIND_BAD_WRITE:
        return report->is_global && evidence->kind != FAULT_HANG ? REPORT_BEARS : if_repeated;
    case OCLGRIND_BAD_READ:
        if (!is_near_buffer(&weighing->trial->exam, report))
            return if_repeated;
        return weighing->passes_with_guards == YES  ? REPORT_BEARS
               : weighing->passes_with_guards == NO ? REPORT_UNRELATED
                                                    : REPORT_MAY_BEAR;
    case OCLGRIND_DIVERGENCE:
    case OCLGRIND_BROKEN_ASSUMPTION:
        return if_repeated;
    case OCLGRIND_MISALIGNED:
        return is_repeated ? if_repeated : REPORT_UNRELATED;
    case OCLGRIND_BAD_INDEX:
        return is_repeated ? REPORT_MAY_BEAR : REPORT_UNRELATED;
    case OCLGRIND_UNINITIALISED_USE:
        return evidence->fails ? REPORT_BEARS : REPORT_MAY_BEAR;
    case OCLGRIND_WRITE_RACE:
    case OCLGRIND_READ_RACE:
        return weighing->passes_in_reverse == YES ? REPORT_UNRELATED : REPORT_MAY_BEAR;
    default:
        return REPORT_UNRELATED;
    }
}

static Answer passes(const FailureTrial *trial, const char *name, const Excerpt *variant,
                     const PlayerDriver *driver)
{
    const Examination *exam = &trial->exam;
    ExcerptRun run = run_on(exam, variant, driver, with_guard_zones(exam, 0), 1);
    RunEnd end = end_of(trial, &run);
    if (end == RUN_PASSES)
        tell_outcome(exam, name, "%s gets through it.", driver->name);
    else
        tell_outcome(exam, name, "on %s: %s.", driver->name, run.stop.text);
    return end == RUN_PASSES ? YES : end == RUN_FAILS ? NO : UNKNOWN;
}

static bool fails_alike(const void *context, const Simulation *plain, const Simulation *other)
{
    const FailureEvidence *evidence = context;
    if (evidence->kind == FAULT_HANG)
        return other->run.stop.ending == PLAY_HUNG;
    return !plain->log.reports.count &&
           (has_report(other, OCLGRIND_BAD_READ) || has_report(other, OCLGRIND_BAD_WRITE));
}

/* No further experiment is needed for a report that bears whatever they show. */
static bool is_conclusive(const Weighing *weighing, const Simulation *simulation)
{
    FOR_EACH (report, simulation->log.reports) {
        if (weigh_report(weighing, report) == REPORT_BEARS)
            return true;
    }
    return false;
}

/* Work-groups that wait for earlier ones get stuck once they run in the opposite order. */
void test_kernel(FailureTrial *trial)
{
    Examination *exam = &trial->exam;
    FailureEvidence *evidence = &trial->evidence;
    Simulation simulation = simulate(exam, NULL, NULL);
    Weighing weighing = {.trial = trial};
    Excerpt reversed;
    bool can_wait = evidence->kind == FAULT_HANG && exam->traits & TRAIT_LOOPS &&
                    exam->traits & (TRAIT_ATOMICS | TRAIT_VOLATILE);
    if (trial->control && (can_wait || has_race(&simulation)) &&
        variant_reversed(exam->arena, exam->excerpt, &reversed))
        weighing.passes_in_reverse =
            passes(trial, "work-items in reverse", &reversed, trial->control);
    bool is_open = evidence->suspect == RUN_FAILS && !is_conclusive(&weighing, &simulation);
    if (is_open && has_report(&simulation, OCLGRIND_BAD_READ))
        weighing.passes_with_guards =
            passes(trial, "guard zones", exam->excerpt, exam->inquiry->suspect);
    if (is_open && simulation.coverage)
        look_for_broken_assumptions(exam, &simulation, fails_alike, evidence);
    bool may_lock = exam->traits & TRAIT_EXCHANGES && evidence->suspect == RUN_FAILS;
    evidence->may_wait = can_wait && (weighing.passes_in_reverse != YES || may_lock);
    evidence->simulated = weigh_simulation(exam, &simulation, weigh_report, &weighing);
    if (simulation.coverage == SIMULATED_WHOLE && !evidence->passes &&
        evidence->simulated.bearing <= REPORT_UNRELATED) {
        evidence->passes++;
        words_add(exam->arena, &trial->passing, SIMULATOR_NAME);
    }
    trial->is_short = simulation.coverage == SIMULATED_WHOLE;
}

/* No device is slower than Oclgrind, and none needs long for one work-group of a large launch. */
void tell_slow_from_stuck(FailureTrial *trial)
{
    static const char name[] = "more time";
    Examination *exam = &trial->exam;
    FailureEvidence *evidence = &trial->evidence;
    const PlayerDriver *suspect = exam->inquiry->suspect;
    if (trial->is_short || evidence->suspect != RUN_FAILS)
        return;
    PlayerOptions patient = {.stall_seconds = PATIENCE * exam->inquiry->stall_seconds};
    const char *time = duration_text(exam->arena, patient.stall_seconds);
    Excerpt one = *exam->excerpt;
    if (evidence->is_launch && work_item_count(&one.call.range) > SMALL_LAUNCH_ITEMS) {
        Excerpt sized =
            one.call.range.local[0] ? one : variant_with_group_size(exam->arena, &one, 64);
        if (variant_of_groups(exam->arena, &sized, (GroupBox){.count = {1, 1, 1}}, &one) &&
            passes(trial, "one work-group", &one, suspect) == NO)
            return;
        evidence->may_be_slow = true;
    }
    ExcerptRun run = run_on(exam, exam->excerpt, suspect, patient, 1);
    evidence->is_slow = run.stop.ending == PLAY_OK;
    tell_outcome(exam, name, "it %s within %s.", evidence->is_slow ? "ends" : "does not end", time);
    add_fact(exam, "Given %s, it %s.", time, evidence->is_slow ? "does end" : "still does not end");
}
