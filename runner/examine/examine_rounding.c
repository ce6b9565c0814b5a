/* A kernel can amplify rounding without limit, by cancellation or by turning a real into an index
 * or a branch. These experiments tell that from a wrong value. */
#include "examine/value_trial.h"
#include "examine/variants.h"

#include <math.h>
#include <string.h>

/* Relaxed math may be 8,192 ulp off, where one of OpenCL's exact functions may be 16. */
enum { NUDGES = 4, RELAXED_FACTOR = 128, LIKE_SIZE_FACTOR = 2 };

static bool has_relaxed_math(const Examination *exam)
{
    return strstr(exam->options, "-cl-fast-relaxed-math") ||
           strstr(exam->options, "-cl-unsafe-math-optimizations");
}

typedef struct {
    unsigned number; /* An odd nudge is the one before it with the signs reversed. */
    uint64_t scale, position;
    bool has_moved;
} Nudge;

/* A value near a threshold is carried across it by one of two opposite nudges. */
static Bytes nudged(Arena *arena, Bytes bytes, const ElementType *type, bool is_guessed,
                    Nudge *nudge)
{
    if (!type || !type->fraction_bits || !bytes.start)
        return bytes;
    unsigned char *copy = arena_copy(arena, bytes.start, bytes.size);
    uint64_t step = (uint64_t)type->rounding_ulps / 4 * (type->size == 4 ? nudge->scale : 1);
    for (uint64_t i = 0; i < bytes.size / type->size; i++) {
        uint64_t bits = element_bits(bytes, type, i);
        double size = fabs(real_of_bits(type, bits));
        if (!(size >= 2 * type->least_normal && size < INFINITY) ||
            (is_guessed && !looks_like_real(type, bits)))
            continue;
        uint64_t seed[] = {nudge->number / 2, nudge->position++};
        uint64_t chance = exact_checksum((Bytes){(const unsigned char *)seed, sizeof seed});
        uint64_t ulps = step + (chance >> 1) % step;
        bits = (chance ^ nudge->number) & 1 ? bits + ulps : bits - ulps;
        memcpy(copy + i * type->size, &bits, type->size);
        nudge->has_moved = true;
    }
    return (Bytes){copy, bytes.size};
}

static Excerpt variant_nudged(Arena *arena, const ValueTrial *trial, Nudge *nudge)
{
    Excerpt variant = excerpt_copy(arena, trial->exam.excerpt);
    for (size_t i = 0; i < variant.buffers.count; i++) {
        const DisputedBuffer *buffer = &trial->dispute.buffers.items[i];
        variant.buffers.items[i].before =
            nudged(arena, buffer->before, buffer->type, buffer->is_guessed, nudge);
    }
    FOR_EACH (argument, variant.arguments) {
        Bytes *value = &argument->state.value;
        const ElementType *known = element_type_named(argument->type);
        bool is_wide = trial->exam.traits & TRAIT_DOUBLE && value->size % 8 == 0;
        const ElementType *type = known ? known : element_type_named(is_wide ? "double" : "float");
        if (argument->state.kind == ARGUMENT_VALUE)
            *value = nudged(arena, *value, type, !known, nudge);
    }
    return variant;
}

static Effect add_variant(ValueTrial *trial, const Excerpt *variant, Arena *scratch,
                          Movement *movement)
{
    Examination exam = trial->exam;
    exam.arena = scratch;
    ExcerptRun run = run_on(&exam, variant, trial->control, (PlayerOptions){0}, 1);
    if (got_through(&run))
        movement_add(&trial->dispute, trial->baseline, *run.rounds.items, movement);
    return movement_effect(&trial->dispute, *movement, LIKE_SIZE_FACTOR);
}

void try_other_rounding(ValueTrial *trial)
{
    static const char name[] = "other rounding";
    Examination *exam = &trial->exam;
    Effect *effect = &trial->evidence.nudging;
    Movement movement = {0};
    const char *change = "moving its floating-point inputs in their last digits";
    if (!trial->evidence.uses_reals || trial->evidence.suspect != AS_IN_PLAY ||
        trial->evidence.repeating != CHANGES_NONE)
        return;
    for (unsigned number = 0; number < NUDGES && *effect != CHANGES_MOST; number++) {
        SCOPED_ARENA(scratch);
        Nudge nudge = {number, .scale = has_relaxed_math(exam) ? RELAXED_FACTOR : 1};
        Excerpt variant = variant_nudged(&scratch, trial, &nudge);
        if (nudge.has_moved)
            *effect = add_variant(trial, &variant, &scratch, &movement);
    }
    SCOPED_ARENA(scratch);
    Excerpt variant;
    if (*effect != CHANGES_MOST &&
        variant_with_preamble(&scratch, exam->excerpt, "#pragma OPENCL FP_CONTRACT OFF\n",
                              &variant)) {
        change = *effect ? text_format(exam->arena, "%s, or not contracting to fma,", change)
                         : "not contracting to fma";
        *effect = add_variant(trial, &variant, &scratch, &movement);
    }
    if (!*effect) {
        tell_outcome(exam, name, "no variant ran on %s.", trial->control->name);
        return;
    }
    const char *text = effect_sentence(trial, change, *effect);
    tell_outcome(exam, name, "%s.", text);
    if (*effect != CHANGES_NONE)
        add_fact(exam, "In a test, %s.", text);
}

void try_precise_functions(ValueTrial *trial)
{
    static const char name[] = "precise functions";
    Examination *exam = &trial->exam;
    const PlayerDriver *suspect = exam->inquiry->suspect;
    Excerpt variant;
    if (trial->evidence.suspect != AS_IN_PLAY || !(exam->traits & TRAIT_LOOSE_MATH) ||
        !matches_any("*native_*|*half_*", exam->source) ||
        !variant_precise(exam->arena, exam->excerpt, &variant))
        return;
    ExcerptRun tested = run_on(exam, &variant, suspect, (PlayerOptions){0}, 1);
    ExcerptRun trusted = run_on(exam, &variant, trial->control, (PlayerOptions){0}, 1);
    if (!got_through(&tested) || !got_through(&trusted)) {
        tell_outcome(exam, name, "this failed: %s.",
                     (tested.stop.ending ? tested : trusted).stop.text);
        trial->evidence.is_driver_specific = true;
        return;
    }
    Movement left = {0};
    movement_add(&trial->dispute, *trusted.rounds.items, *tested.rounds.items, &left);
    bool is_cured = movement_effect(&trial->dispute, left, LIKE_SIZE_FACTOR) == CHANGES_NONE;
    tell_outcome(exam, name, "the drivers %s with exact functions in place of the native_ ones.",
                 is_cured ? "agree" : "still differ");
    if (!is_cured || trial->evidence.control_is_suspect)
        return;
    trial->evidence.nudging = CHANGES_MOST;
    add_fact(exam, "It calls native_ functions, whose accuracy is up to the driver. With exact "
                   "ones the drivers agree.");
}

/* A real that is converted to an integer may land on either side of it. */
static bool is_off_by_one(uint64_t expected, uint64_t actual, uint64_t sign)
{
    uint64_t all = 2 * sign - 1;
    return ((expected - actual) & all) == 1 || ((actual - expected) & all) == 1;
}

/* Out of range, a GPU gives the nearest integer. A processor wraps, or gives the least one. */
static bool may_be_saturated(uint64_t expected, uint64_t actual, uint64_t sign)
{
    const uint64_t extremes[] = {sign - 1, sign, 2 * sign - 1};
    FOR_EACH_ROW (extreme, extremes) {
        if (expected == *extreme || actual == *extreme)
            return true;
    }
    return (!actual && expected & sign) || (!expected && actual & sign);
}

/* Gives true if all disputed values are integers, and pass the test. */
static bool holds_for_all(const Dispute *dispute, bool (*test)(uint64_t, uint64_t, uint64_t))
{
    FOR_EACH (buffer, dispute->buffers) {
        const ElementType *type = buffer->type;
        FOR_EACH (element, buffer->elements) {
            double expected, actual;
            if (disputed_reals(buffer, *element, &expected, &actual) ||
                !test(element_bits(buffer->expected, type, *element),
                      element_bits(buffer->actual, type, *element), 1ULL << (8 * type->size - 1)))
                return false;
        }
    }
    return true;
}

static bool disputes_non_finite(const Dispute *dispute)
{
    FOR_EACH (buffer, dispute->buffers) {
        FOR_EACH (element, buffer->elements) {
            double expected, actual;
            if (disputed_reals(buffer, *element, &expected, &actual) && !isfinite(expected))
                return true;
        }
    }
    return false;
}

/* The source may hold assembly only in a branch for another vendor. */
static bool compiles_assembly(const Examination *exam)
{
    static const char lines[] = "#define asm @\n#define __asm @\n#define __asm__ @\n";
    Excerpt variant;
    return exam->traits & TRAIT_ASSEMBLY &&
           (!variant_with_preamble(exam->arena, exam->excerpt, lines, &variant) ||
            run_on(exam, &variant, exam->inquiry->suspect, (PlayerOptions){0}, 1).stop.ending ==
                PLAY_BUILD_FAILED);
}

void note_what_is_left_to_driver(ValueTrial *trial)
{
    Examination *exam = &trial->exam;
    ValueEvidence *evidence = &trial->evidence;
    bool assumes_finite = has_relaxed_math(exam) || strstr(exam->options, "-cl-finite-math-only");
    const char *fact = NULL;
    if (evidence->suspect != AS_IN_PLAY)
        return;
    if (!*exam->source)
        fact = "The program is a binary, whose source is unknown.";
    else if (exam->traits & TRAIT_SUB_GROUPS)
        fact = "It uses sub-groups, whose size is up to the driver.";
    else if (assumes_finite && disputes_non_finite(&trial->dispute))
        fact = "It is built on the promise that all its values are finite, and some are not.";
    else if (evidence->uses_reals && holds_for_all(&trial->dispute, may_be_saturated))
        fact = "It may convert a real that is too large for its integer, and the result of that is "
               "up to the driver.";
    else if (compiles_assembly(exam))
        fact = "On the suspect it is built with inline assembly, which no witness runs.";
    if (fact) {
        evidence->is_driver_specific = true;
        add_fact(exam, "%s", fact);
    } else if (evidence->uses_reals && holds_for_all(&trial->dispute, is_off_by_one)) {
        evidence->is_off_by_one = true;
        add_fact(exam, "It computes with reals, and each differing integer is off by 1.");
    }
}
