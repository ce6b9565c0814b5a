/* Tests on real drivers whether a kernel's values depend on something that they must not. */
#include "examine/simulation.h"
#include "examine/value_trial.h"

#include <string.h>

enum {
    SUSPECT_ROUNDS = 8,
    CONTROL_ROUNDS = 4,
    /* Two orders of one sum may happen to round almost alike. */
    LIKE_SIZE_FACTOR = 32,

    OVERRUN_REACH = 4096
};

const char *effect_sentence(const ValueTrial *trial, const char *cause, Effect effect)
{
    return text_format(trial->exam.arena, "%s %s on %s", cause,
                       effect == CHANGES_MOST   ? "changes the same values"
                       : effect == CHANGES_SOME ? "changes some of the same values"
                                                : "causes no such difference",
                       trial->control->name);
}

static const char *repeats_text(const ValueTrial *trial, size_t rounds, size_t expected)
{
    Arena *arena = trial->exam.arena;
    const char *suspect = trial->exam.inquiry->suspect->name;
    if (trial->evidence.suspect == AS_IN_PLAY)
        return text_format(arena, "%s gives the same differing values in all %zu repeats", suspect,
                           rounds);
    if (!expected)
        return text_format(arena, "%s gives yet other values when it is repeated", suspect);
    return text_format(arena, "%s gives the expected values in %zu of %zu repeats", suspect,
                       expected, rounds);
}

/* A value that the suspect does not repeat is a better lead than one that it may only round in
 * its own way, so the dispute is narrowed to those. */
void repeat_on_suspect(ValueTrial *trial)
{
    static const char name[] = "the launch repeated";
    Examination *exam = &trial->exam;
    const PlayerDriver *suspect = exam->inquiry->suspect;
    ExcerptRun run = run_on(exam, exam->excerpt, suspect, (PlayerOptions){0}, SUSPECT_ROUNDS);
    if (!got_through(&run)) {
        tell_outcome(exam, name, "%s did not get through it: %s.", suspect->name, run.stop.text);
        return;
    }
    size_t otherwise = 0, expected = 0;
    FOR_EACH (round, run.rounds) {
        Dispute dispute = trial->dispute;
        otherwise += dispute_narrow(otherwise ? &dispute : &trial->dispute, *round);
    }
    FOR_EACH (round, run.rounds)
        expected += siding_of(&trial->dispute, *round, false) == SIDES_WITH_EXPECTED;
    trial->evidence.suspect = !otherwise                     ? AS_IN_PLAY
                              : expected == run.rounds.count ? NEVER_AS_IN_PLAY
                                                             : SOMETIMES_OTHERWISE;
    trial->repeats = repeats_text(trial, run.rounds.count, expected);
    tell_outcome(exam, name, "%s.", trial->repeats);
}

static bool take_as_control(ValueTrial *trial, const PlayerDriver *driver)
{
    static const char name[] = "the launch on the reference";
    Examination *exam = &trial->exam;
    ValueEvidence *evidence = &trial->evidence;
    ExcerptRun run = run_on(exam, exam->excerpt, driver, (PlayerOptions){0}, CONTROL_ROUNDS);
    if (!got_through(&run)) {
        tell_outcome(exam, name, "%s did not get through it: %s.", driver->name, run.stop.text);
        return false;
    }
    Movement movement = {0};
    trial->control = driver;
    trial->baseline = *run.rounds.items;
    FOR_EACH (round, run.rounds)
        movement_add(&trial->dispute, trial->baseline, *round, &movement);
    evidence->repeating = movement_effect(&trial->dispute, movement, LIKE_SIZE_FACTOR);
    evidence->control_is_suspect = driver == exam->inquiry->suspect;
    Siding siding = siding_of(&trial->dispute, trial->baseline, false);
    if (driver == exam->inquiry->reference) {
        evidence->reference_repeats = siding == SIDES_WITH_EXPECTED ? YES : NO;
        evidence->for_suspect += siding == SIDES_WITH_ACTUAL;
    }
    if (!evidence->control_is_suspect)
        tell_outcome(exam, name, "%s gives %s.", driver->name,
                     evidence->repeating != CHANGES_NONE ? "values that change from run to run"
                     : siding == SIDES_WITH_EXPECTED     ? "the expected values each time"
                     : siding == SIDES_WITH_ACTUAL       ? "the suspect's values each time"
                                                         : "values of its own each time");
    return true;
}

void repeat_on_control(ValueTrial *trial)
{
    FOR_EACH (driver, drivers_besides_suspect(&trial->exam)) {
        if (take_as_control(trial, *driver))
            return;
    }
    take_as_control(trial, trial->exam.inquiry->suspect);
}

/* A suspect that stands in as the control may go wrong by chance, so it has to say the same twice.
 */
static ExcerptRun run_variant(ValueTrial *trial, const Excerpt *variant, PlayerOptions options,
                              Movement *movement)
{
    ExcerptRun run = run_on(&trial->exam, variant, trial->control, options,
                            trial->evidence.control_is_suspect ? 2 : 1);
    if (!got_through(&run))
        return run;
    Contents first = *run.rounds.items, last = run.rounds.items[run.rounds.count - 1];
    Movement own = {0};
    movement_add(&trial->dispute, first, last, &own);
    if ((trial->dispute.uses_atomics && !options.guard_fill) ||
        movement_effect(&trial->dispute, own, 1) == CHANGES_NONE)
        movement_add(&trial->dispute, trial->baseline, first, movement);
    else
        run.stop.text = "its values change from run to run";
    return run;
}

static bool is_baseline(const ValueTrial *trial, Contents contents)
{
    for (size_t i = 0; i < contents.count; i++) {
        Bytes one = contents.items[i], other = trial->baseline.items[i];
        if (one.size != other.size || (one.size && memcmp(one.start, other.start, one.size) != 0))
            return false;
    }
    return true;
}

/* The kernel is first built by itself, which can save many seconds. That counts only if it gives
 * the very bytes of the baseline, since any change might come from what was left out. */
static ExcerptRun run_source_variant(ValueTrial *trial, const Excerpt *variant, Movement *movement)
{
    Excerpt alone;
    if (variant_without_other_kernels(trial->exam.arena, variant, &alone)) {
        ExcerptRun run = run_variant(trial, &alone, trial->options, movement);
        if (movement->distances && is_baseline(trial, *run.rounds.items))
            return run;
        *movement = (Movement){0};
    }
    return run_variant(trial, variant, trial->options, movement);
}

void try_reversed_order(ValueTrial *trial)
{
    static const char name[] = "work-items in reverse";
    Examination *exam = &trial->exam;
    Excerpt variant;
    Movement movement = {0};
    if (!variant_reversed(exam->arena, exam->excerpt, &variant) ||
        exam->traits & TRAIT_SUB_GROUPS) {
        tell_outcome(exam, name, "this was not tried: the work-items cannot be renumbered.");
        return;
    }
    ExcerptRun run = run_source_variant(trial, &variant, &movement);
    trial->evidence.reversing = movement_effect(&trial->dispute, movement, LIKE_SIZE_FACTOR);
    if (!trial->evidence.reversing) {
        tell_outcome(exam, name, "this failed on %s: %s.", trial->control->name, run.stop.text);
        return;
    }
    const char *text = effect_sentence(trial, "running the work-items in the opposite order",
                                       trial->evidence.reversing);
    tell_outcome(exam, name, "%s.", text);
    if (trial->evidence.reversing != CHANGES_NONE)
        trial->signs[FAULT_RACE] = text;
}

void try_group_sizes(ValueTrial *trial)
{
    static const char name[] = "work-group size";
    static const uint64_t sizes[] = {1, 16, 256};
    Examination *exam = &trial->exam;
    Movement movement = {0};
    if (exam->excerpt->call.range.local[0] || !(exam->traits & TRAIT_GROUP_SHAPE))
        return;
    FOR_EACH_ROW (size, sizes) {
        Excerpt variant = variant_with_group_size(exam->arena, exam->excerpt, *size);
        run_variant(trial, &variant, trial->options, &movement);
    }
    Effect effect = trial->evidence.group_size =
        movement_effect(&trial->dispute, movement, LIKE_SIZE_FACTOR);
    if (!effect)
        tell_outcome(exam, name, "%s accepts no other size.", trial->control->name);
    else
        tell_outcome(exam, name, "the app leaves it to the driver, and %s.",
                     effect_sentence(trial, "another size", effect));
}

/* What is written beside one buffer can only land at an end of another. */
static bool may_be_overwritten(const Dispute *dispute, const PlayStop *stop, size_t overrun)
{
    for (size_t i = 0; i < dispute->buffers.count; i++) {
        const DisputedBuffer *buffer = &dispute->buffers.items[i];
        if (i == overrun || !buffer->elements.count)
            continue;
        uint64_t first = *buffer->elements.items * buffer->type->size;
        uint64_t last = buffer->elements.items[buffer->elements.count - 1] * buffer->type->size;
        if (stop->offset < 0 ? buffer->actual.size - last <= OVERRUN_REACH : first < OVERRUN_REACH)
            return true;
    }
    return false;
}

void try_guard_zones(ValueTrial *trial)
{
    static const char name[] = "guard zones";
    static const unsigned char fills[] = {0, ODD_FILL};
    Examination *exam = &trial->exam;
    ValueEvidence *evidence = &trial->evidence;
    Movement movement = {0};
    FOR_EACH_ROW (fill, fills) {
        movement = (Movement){0};
        ExcerptRun run =
            run_variant(trial, exam->excerpt, with_guard_zones(exam, *fill), &movement);
        if (run.stop.ending == PLAY_LEFT_BUFFER) {
            evidence->writes_outside = true;
            evidence->write_may_reach = may_be_overwritten(
                &trial->dispute, &run.stop, excerpt_buffer_index(exam->excerpt, run.stop.buffer));
            trial->stray_write = stray_write_text(exam, &run.stop);
            tell_outcome(exam, name, "on %s it %s.", trial->control->name, trial->stray_write);
            add_fact(exam, "On %s it %s.", trial->control->name, trial->stray_write);
            return;
        }
        if (!got_through(&run) || !movement.distances) {
            tell_outcome(exam, name, "this failed on %s: %s.", trial->control->name, run.stop.text);
            return;
        }
        if (!*fill) {
            trial->baseline = *run.rounds.items;
            trial->options = with_guard_zones(exam, 0);
        }
    }
    evidence->guard_fill = movement_effect(&trial->dispute, movement, LIKE_SIZE_FACTOR);
    const char *text = effect_sentence(trial, "what lies around the buffers", evidence->guard_fill);
    tell_outcome(exam, name, "nothing is written outside, and %s.", text);
    if (evidence->guard_fill != CHANGES_NONE)
        trial->signs[FAULT_OUT_OF_BOUNDS] = text;
}

/* Oclgrind reports such reads itself, and would be slow to leave anything. */
void try_other_leftovers(ValueTrial *trial)
{
    static const char name[] = "leftovers";
    Examination *exam = &trial->exam;
    if (is_simulator(trial->control))
        return;
    Excerpt variant = variant_with_leftovers(exam->arena, exam->excerpt, ODD_FILL);
    Movement movement = {0};
    ExcerptRun run = run_variant(trial, &variant, trial->options, &movement);
    Effect effect = trial->evidence.leftovers =
        movement_effect(&trial->dispute, movement, LIKE_SIZE_FACTOR);
    if (!effect) {
        tell_outcome(exam, name, "this failed on %s: %s.", trial->control->name, run.stop.text);
        return;
    }
    const char *text =
        effect_sentence(trial, "what an earlier kernel left in local and private memory", effect);
    tell_outcome(exam, name, "%s.", text);
    if (effect != CHANGES_NONE)
        trial->signs[FAULT_UNINITIALISED_READ] = text;
}

void try_buffer_flags(ValueTrial *trial)
{
    static const char name[] = "buffer flags";
    Examination *exam = &trial->exam;
    const PlayerDriver *suspect = exam->inquiry->suspect;
    Excerpt variant;
    if (trial->evidence.suspect != AS_IN_PLAY ||
        !variant_unrestricted(exam->arena, exam->excerpt, &variant))
        return;
    ExcerptRun run = run_on(exam, &variant, suspect, (PlayerOptions){0}, 1);
    if (!got_through(&run)) {
        tell_outcome(exam, name, "this failed on %s: %s.", suspect->name, run.stop.text);
        return;
    }
    bool is_cured = siding_of(&trial->dispute, *run.rounds.items, false) == SIDES_WITH_EXPECTED;
    tell_outcome(exam, name, "%s %s if no buffer is read-only or write-only.", suspect->name,
                 is_cured ? "gives the expected values" : "still differs");
    trial->evidence.flags_matter = is_cured && breaks_buffer_flags(exam);
}
