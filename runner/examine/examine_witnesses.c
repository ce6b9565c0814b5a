/* Asks Oclgrind and further drivers what a launch should give. */
#include "examine/arithmetic.h"
#include "examine/value_trial.h"

#include <string.h>

enum { LIKE_SIZE_FACTOR = 8 };

typedef struct {
    const ValueTrial *trial;
    Siding siding; /* This is Oclgrind's own. */
    bool dissents; /* It departs from the reference in the disputed elements, and in few others. */
    Bearing of_races;       /* The experiments that follow up a race showed this. */
    bool optimiser_decides; /* Oclgrind gives one side's values with it, and the other's without. */
} Weighing;

/* Gives true if the disputed values vary on the control, and neither atomics nor a suspect that
 * goes wrong by chance can be the reason. */
static bool varies_on_control(const ValueEvidence *evidence)
{
    if (evidence->uses_atomics ||
        (evidence->control_is_suspect && evidence->repeating != CHANGES_NONE))
        return false;
    return evidence->repeating >= CHANGES_SOME || evidence->reversing >= CHANGES_SOME ||
           evidence->leftovers >= CHANGES_SOME;
}

/* An update that is lost is lost in either order, so reversing the order cannot clear two writes.
 */
static Bearing weigh_race(const Weighing *weighing, const OclgrindReport *report,
                          Bearing unless_shown)
{
    const ValueTrial *trial = weighing->trial;
    if (varies_on_control(&trial->evidence) || weighing->of_races == REPORT_BEARS)
        return REPORT_BEARS;
    if (report->kind == OCLGRIND_WRITE_RACE && !report->is_global)
        return unless_shown;
    if (report->kind == OCLGRIND_WRITE_RACE && disputes_byte(&trial->dispute, report->offset))
        return REPORT_BEARS;
    return weighing->of_races == REPORT_UNRELATED && unless_shown != REPORT_BEARS ? REPORT_UNRELATED
                                                                                  : REPORT_MAY_BEAR;
}

/* A report bears on the dispute if it names a disputed element, or if the values change with what
 * it is about. It is unrelated only if an experiment that would have shown it did not. */
static Bearing weigh_report(const void *context, const OclgrindReport *report)
{
    const Weighing *weighing = context;
    const ValueTrial *trial = weighing->trial;
    const ValueEvidence *evidence = &trial->evidence;
    bool is_in_dispute = report->is_global && disputes_byte(&trial->dispute, report->offset);
    bool is_exact = (!evidence->uses_reals || evidence->nudging == CHANGES_NONE) &&
                    (!evidence->uses_atomics || evidence->reversing == CHANGES_NONE);
    bool dissents = is_exact && evidence->reference_repeats == YES && weighing->dissents;
    Bearing unless_shown = varies_on_control(evidence) || dissents ? REPORT_BEARS : REPORT_MAY_BEAR;
    switch (report->kind) {
    case OCLGRIND_BAD_READ:
        if (!is_near_buffer(&trial->exam, report) || !evidence->guard_fill)
            return unless_shown;
        return evidence->guard_fill == CHANGES_NONE ? REPORT_UNRELATED : REPORT_BEARS;
    case OCLGRIND_BAD_WRITE:
        return evidence->write_may_reach ? REPORT_BEARS : unless_shown;
    case OCLGRIND_WRITE_RACE:
    case OCLGRIND_READ_RACE:
        return weigh_race(weighing, report, unless_shown);
    case OCLGRIND_UNINITIALISED_STORE:
        return is_in_dispute ? REPORT_BEARS : REPORT_UNRELATED;
    case OCLGRIND_BAD_INDEX:
    case OCLGRIND_MISALIGNED:
        return evidence->suspect == NEVER_AS_IN_PLAY ? REPORT_UNRELATED : unless_shown;
    case OCLGRIND_BROKEN_ASSUMPTION:
        return weighing->optimiser_decides ? REPORT_BEARS : unless_shown;
    default:
        return unless_shown;
    }
}

/* Most drivers let any barrier order all memory, whatever its flags say. */
static bool is_cured_by_fences(const ValueTrial *trial)
{
    const Examination *exam = &trial->exam;
    const PlayerDriver *suspect = exam->inquiry->suspect;
    Excerpt variant;
    if (trial->evidence.suspect != AS_IN_PLAY || !strstr(exam->source, "_MEM_FENCE") ||
        !variant_with_full_fences(exam->arena, exam->excerpt, &variant))
        return false;
    ExcerptRun run = run_on(exam, &variant, suspect, (PlayerOptions){0}, 1);
    bool is_cured = got_through(&run) &&
                    siding_of(&trial->dispute, *run.rounds.items, false) == SIDES_WITH_EXPECTED;
    tell_outcome(exam, "full barriers", "%s %s if each barrier orders all memory.", suspect->name,
                 is_cured ? "gives the expected values" : "is no better");
    return is_cured;
}

/* If the disputed elements were not simulated, any that the race changes stand for them. */
static Bearing follow_up_races(const ValueTrial *trial, const Simulation *simulation, Siding siding)
{
    static const char name[] = "Oclgrind in reverse";
    const Examination *exam = &trial->exam;
    if (!simulation->coverage || !has_race(simulation))
        return REPORT_MAY_BEAR;
    ExcerptRun run = simulate_in_reverse(exam, simulation);
    if (!got_through(&run)) {
        tell_outcome(exam, name, "this failed: %s.", run.stop.text);
        return REPORT_MAY_BEAR;
    }
    Contents forward = *simulation->run.rounds.items, backward = *run.rounds.items;
    Movement movement = {0};
    movement_add(&trial->dispute, forward, backward, &movement);
    bool is_moved = movement_effect(&trial->dispute, movement, LIKE_SIZE_FACTOR) != CHANGES_NONE;
    bool may_move = !siding && dispute_between(exam, forward, backward).count;
    tell_outcome(exam, name, "the opposite order of the racing work-items %s.",
                 is_moved   ? "changes the same values"
                 : may_move ? "changes other values"
                            : "causes no such difference");
    if (is_moved || may_move)
        return is_moved && !trial->dispute.uses_atomics ? REPORT_BEARS : REPORT_MAY_BEAR;
    if (is_cured_by_fences(trial))
        return REPORT_BEARS;
    return trial->evidence.reversing == CHANGES_NONE ? REPORT_UNRELATED : REPORT_MAY_BEAR;
}

static void count_witness(ValueTrial *trial, const char *name, Siding siding, Contents contents)
{
    static const char *const texts[] = {[SIDES_UNKNOWN] = "made none of the differing values",
                                        [SIDES_WITH_EXPECTED] = "gives the expected values",
                                        [SIDES_WITH_ACTUAL] = "gives the suspect's values",
                                        [SIDES_WITH_NEITHER] = "gives values of its own"};
    Examination *exam = &trial->exam;
    ValueEvidence *evidence = &trial->evidence;
    evidence->for_reference += siding == SIDES_WITH_EXPECTED;
    evidence->for_suspect += siding == SIDES_WITH_ACTUAL;
    tell_outcome(exam, "second witness", "%s %s.", name, texts[siding]);
    if (siding == SIDES_WITH_EXPECTED)
        words_add(exam->arena, &trial->agreeing, name);
    else if (siding != SIDES_UNKNOWN)
        add_fact(exam, "As a witness, %s %s.", name, texts[siding]);
    if (siding == SIDES_WITH_NEITHER && contents.count && trial->control) {
        movement_add(&trial->dispute, trial->baseline, contents, &trial->scatter);
        evidence->scatter = movement_effect(&trial->dispute, trial->scatter, LIKE_SIZE_FACTOR);
    }
}

/* Oclgrind has faults of its own, and may take another branch of the source. */
static bool is_otherwise_sound(const ValueTrial *trial, const Simulation *simulation)
{
    return trial->control &&
           dispute_between(&trial->exam, trial->baseline, *simulation->run.rounds.items).count <=
               LIKE_SIZE_FACTOR * trial->dispute.count;
}

static bool moves_disputed_values(const void *context, const Simulation *plain,
                                  const Simulation *other)
{
    const Dispute *dispute = context;
    Movement movement = {0};
    if (!other->problem)
        movement_add(dispute, *plain->run.rounds.items, *other->run.rounds.items, &movement);
    return movement_effect(dispute, movement, LIKE_SIZE_FACTOR) >= CHANGES_SOME;
}

/* What a compiler makes of undefined arithmetic is the same each time, so it cannot explain a
 * suspect that disagrees with itself. */
static void test_arithmetic(const ValueTrial *trial, Simulation *simulation, Weighing *weighing)
{
    Decision so_far = decide_difference(&trial->evidence);
    if (!simulation->coverage || trial->evidence.suspect != AS_IN_PLAY ||
        so_far.blame == BLAME_APP || so_far.is_harmless)
        return;
    look_for_zero_divisors(&trial->exam, simulation);
    ExcerptRun optimised = look_for_broken_assumptions(&trial->exam, simulation,
                                                       moves_disputed_values, &trial->dispute);
    bool is_partial = simulation->coverage != SIMULATED_WHOLE;
    weighing->optimiser_decides =
        got_through(&optimised) && weighing->siding == SIDES_WITH_EXPECTED &&
        siding_of(&trial->dispute, *optimised.rounds.items, is_partial) == SIDES_WITH_ACTUAL;
}

void ask_simulator(ValueTrial *trial)
{
    const PlayerDriver *reference = trial->exam.inquiry->reference;
    Simulation simulation = simulate(&trial->exam, find_disputed_groups, trial);
    bool is_partial = simulation.coverage != SIMULATED_WHOLE;
    Weighing weighing = {.trial = trial};
    if (simulation.coverage)
        weighing.siding = siding_of(&trial->dispute, *simulation.run.rounds.items, is_partial);
    /* A part of the launch may lack what other work-groups add to an element. */
    if (is_partial && weighing.siding == SIDES_WITH_NEITHER)
        weighing.siding = SIDES_UNKNOWN;
    weighing.dissents =
        weighing.siding == SIDES_WITH_ACTUAL ||
        (weighing.siding == SIDES_WITH_NEITHER && is_otherwise_sound(trial, &simulation));
    weighing.of_races = follow_up_races(trial, &simulation, weighing.siding);
    test_arithmetic(trial, &simulation, &weighing);
    trial->evidence.simulated =
        weigh_simulation(&trial->exam, &simulation, weigh_report, &weighing);
    if (weighing.siding && trial->evidence.simulated.bearing != REPORT_BEARS &&
        !(reference && is_simulator(reference)))
        count_witness(trial, SIMULATOR_NAME, weighing.siding, *simulation.run.rounds.items);
}

static bool needs_witness(const ValueTrial *trial)
{
    Ground ground = decide_difference(&trial->evidence).ground;
    return ground == OPEN_NO_WITNESS || ground == OPEN_PARTLY_ROUNDING;
}

/* The suspect speaks only against itself, since it may well be wrong without its optimiser too. */
static void ask_without_optimiser(ValueTrial *trial)
{
    Examination *exam = &trial->exam;
    const PlayerDriver *suspect = exam->inquiry->suspect;
    const char *name = text_format(exam->arena, "%s with -cl-opt-disable", suspect->name);
    PlayerOptions options = {.more_build_options = "-cl-opt-disable"};
    ExcerptRun run = run_on(exam, exam->excerpt, suspect, options, 1);
    if (!got_through(&run) ||
        siding_of(&trial->dispute, *run.rounds.items, false) != SIDES_WITH_EXPECTED) {
        tell_outcome(exam, "second witness", "%s does not give the expected values either.", name);
        return;
    }
    count_witness(trial, name, SIDES_WITH_EXPECTED, (Contents){0});
    add_fact(
        exam,
        "The suspect's optimiser makes the difference. It may be using %s, which the "
        "tests see only if Oclgrind's optimiser uses it too.",
        exam->traits & TRAIT_POINTER_CASTS
            ? "a signed overflow or, as the kernel casts pointers, a breach of C's aliasing rules"
            : "a signed overflow");
}

void ask_witnesses(ValueTrial *trial)
{
    Examination *exam = &trial->exam;
    FOR_EACH (driver, drivers_besides_suspect(exam)) {
        bool is_unopposed = !trial->evidence.for_reference && !trial->evidence.for_suspect;
        if (*driver == exam->inquiry->reference || trial->evidence.suspect != AS_IN_PLAY ||
            !(is_unopposed || needs_witness(trial)))
            continue;
        ExcerptRun run = run_on(exam, exam->excerpt, *driver, (PlayerOptions){0}, 1);
        if (got_through(&run))
            count_witness(trial, (*driver)->name,
                          siding_of(&trial->dispute, *run.rounds.items, false), *run.rounds.items);
        else
            tell_outcome(exam, "second witness", "%s did not get through it: %s.", (*driver)->name,
                         run.stop.text);
    }
    Ground ground = decide_difference(&trial->evidence).ground;
    if (ground == OPEN_NO_WITNESS || ground == BECAUSE_OF_WITNESS)
        ask_without_optimiser(trial);
    if (decide_difference(&trial->evidence).ground == OPEN_NO_WITNESS &&
        exam->inquiry->recording_sides_with_reference) {
        static const char text[] = "With the expected values, the app reads back what it did in "
                                   "the recorded run, which passed.";
        trial->evidence.for_reference++;
        add_outcome(exam->inquiry, "second witness", text);
        add_fact(exam, text);
    }
}
