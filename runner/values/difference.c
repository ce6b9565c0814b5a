#include "values/difference.h"
#include "values/element.h"

#include <math.h>
#include <string.h>

enum { NEIGHBOURS = 16, MOST_VALUES = 8, LIKE_ERROR_FACTOR = 16 };

/* This is one way to read both versions of a buffer. */
typedef struct {
    const ElementType *type; /* If this is NULL, the buffer cannot be read in this way. */
    Bytes expected, actual;
    bool is_guess;           /* The layout is unknown, so any element may be of another type. */
    double root_mean_square; /* It is negative until it is needed. */
} View;

/* Gives NaN for what is no finite number, so that it fails every comparison. */
static double finite_at(const View *view, Bytes bytes, uint64_t element)
{
    uint64_t bits = element_bits(bytes, view->type, element);
    double value = real_of_bits(view->type, bits);
    return isfinite(value) && (!view->is_guess || looks_like_real(view->type, bits)) ? value : NAN;
}

static double root_mean_square(View *view)
{
    if (view->root_mean_square >= 0)
        return view->root_mean_square;
    long double sum = 0;
    uint64_t elements = view->expected.size / view->type->size;
    for (uint64_t i = 0; i < elements; i++) {
        long double value = finite_at(view, view->expected, i);
        sum += isnan(value) ? 0 : value * value;
    }
    return view->root_mean_square = (double)sqrtl(sum / elements);
}

/* A small result of large terms, as in an FFT, has the error of those terms. Their size shows in a
 * good part of its neighbours, or else in the whole buffer if the neighbours have errors like its
 * own. One huge neighbour excuses nothing. Gives that size, or 0 if the error is too large. */
static double surrounding_scale(View *view, uint64_t element, double error, double least_scale)
{
    uint64_t elements = view->expected.size / view->type->size;
    uint64_t first = element > NEIGHBOURS ? element - NEIGHBOURS : 0;
    unsigned numbers = 0, large = 0, as_wrong = 0;
    double scale = INFINITY;
    for (uint64_t i = first; i <= element + NEIGHBOURS && i < elements; i++) {
        double value = finite_at(view, view->expected, i);
        double its_error = fabs(finite_at(view, view->actual, i) - value);
        if (i == element || isnan(its_error) || (value == 0 && its_error == 0))
            continue;
        numbers++;
        as_wrong += its_error * LIKE_ERROR_FACTOR >= error;
        large += fabs(value) >= least_scale;
        scale = fabs(value) >= least_scale ? fmin(scale, fabs(value)) : scale;
    }
    if (large && 3 * large > numbers)
        return scale;
    if (as_wrong >= 2 && 4 * as_wrong > numbers && root_mean_square(view) >= least_scale)
        return root_mean_square(view);
    return 0;
}

/* Where it is rounding, this adds its size to the difference. */
static bool is_rounding(View *view, uint64_t element, ValueDifference *difference)
{
    const ElementType *type = view->type;
    if (!type || (element + 1) * type->size > view->expected.size)
        return false;
    uint64_t first = element_bits(view->expected, type, element);
    uint64_t second = element_bits(view->actual, type, element);
    if (view->is_guess && !(looks_like_real(type, first) && looks_like_real(type, second)))
        return false;
    double expected = real_of_bits(type, first), actual = real_of_bits(type, second);
    if (!isfinite(expected) || !isfinite(actual))
        return isnan(expected) && isnan(actual);
    double error = fabs(expected - actual), own = fmax(fabs(expected), fabs(actual));
    if (error <= type->least_normal && own <= 2 * type->least_normal)
        return true; /* Zeros have two signs, and a driver may flush denormals to zero. */
    double least_scale = ldexp(error / type->rounding_ulps, type->fraction_bits);
    double scale = own >= least_scale ? own : surrounding_scale(view, element, error, least_scale);
    if (scale == 0)
        return false;
    double ulps = ldexp(error, type->fraction_bits - ilogb(own));
    difference->most_ulps = fmax(difference->most_ulps, ulps);
    difference->most_relative = fmax(difference->most_relative, error / scale);
    return true;
}

typedef struct {
    const ElementType *type; /* The difference is counted and shown in elements of this type. */
    View wide, narrow;       /* The second is for floats that may lie among doubles. */
} Reading;

static Reading reading_for(Bytes expected, Bytes actual, ValueHints hints)
{
    const ElementType *type = element_type_named(hints.type_name);
    View view = {NULL, expected, actual, .is_guess = !type, .root_mean_square = -1};
    Reading reading = {type, view, view};
    if (type && expected.size % type->size == 0) {
        if (type->fraction_bits && (hints.uses_float || hints.uses_double))
            reading.wide.type = type;
        return reading;
    }
    const ElementType *single = hints.uses_float ? element_type_named("float") : NULL;
    if (hints.uses_double && expected.size % 8 == 0) {
        reading.type = reading.wide.type = element_type_named("double");
        reading.narrow.type = single;
    } else if (single && expected.size % 4 == 0) {
        reading.type = reading.wide.type = single;
    } else {
        reading.type = element_type_named(expected.size % 4 ? "uchar" : "uint");
    }
    reading.wide.is_guess = reading.narrow.is_guess = true;
    return reading;
}

static bool differs_at(const View *view, const ElementType *type, uint64_t element)
{
    return element_bits(view->expected, type, element) != element_bits(view->actual, type, element);
}

static bool rounding_explains(Reading *reading, uint64_t element, ValueDifference *difference)
{
    if (is_rounding(&reading->wide, element, difference))
        return true;
    View *narrow = &reading->narrow;
    for (uint64_t half = 2 * element; narrow->type && half < 2 * element + 2; half++) {
        if (differs_at(narrow, narrow->type, half) && !is_rounding(narrow, half, difference))
            return false;
    }
    return narrow->type;
}

static void add_value(Arena *arena, const Reading *reading, uint64_t element,
                      ValueDifference *difference)
{
    const ElementType *type = reading->type;
    uint64_t expected = element_bits(reading->wide.expected, type, element);
    uint64_t actual = element_bits(reading->wide.actual, type, element);
    if (reading->wide.is_guess && type->fraction_bits &&
        !(looks_like_real(type, expected) && looks_like_real(type, actual)))
        type = element_type_named(type->size == 8 ? "ulong" : "uint");
    *LIST_ADD(arena, &difference->values) = (DifferingValue){
        element, element_text(arena, type, expected), element_text(arena, type, actual)};
}

/* `unexplained` may be NULL. The costly test is then left out once the answer is known. */
static ValueDifference compare_elements(Arena *arena, Reading *reading, Elements *unexplained)
{
    const ElementType *type = reading->type;
    ValueDifference difference = {.element_type = type->name,
                                  .element_size = type->size,
                                  .elements = reading->wide.expected.size / type->size};
    for (uint64_t i = 0; i < difference.elements; i++) {
        if (!differs_at(&reading->wide, type, i))
            continue;
        difference.differing++;
        if (difference.kind == OTHER_VALUES && difference.values.count == MOST_VALUES &&
            !unexplained)
            continue;
        ValueDifferenceKind kind =
            rounding_explains(reading, i, &difference) ? ROUNDING_ONLY : OTHER_VALUES;
        if (kind == OTHER_VALUES && unexplained)
            *LIST_ADD(arena, unexplained) = i;
        if (kind > difference.kind) {
            difference.kind = kind;
            difference.values.count = 0;
        }
        if (kind == difference.kind && difference.values.count < MOST_VALUES)
            add_value(arena, reading, i, &difference);
    }
    return difference;
}

ValueDifference difference_between(Arena *arena, Bytes expected, Bytes actual, ValueHints hints)
{
    Reading reading = reading_for(expected, actual, hints);
    size_t size = reading.type->size;
    if (!expected.size || !memcmp(expected.start, actual.start, expected.size))
        return (ValueDifference){.element_type = reading.type->name,
                                 .element_size = size,
                                 .elements = expected.size / size};
    ValueDifference difference = compare_elements(arena, &reading, NULL);
    size_t unit = reading.wide.is_guess && size == 8 ? 4 : size;
    if (hints.uses_atomics &&
        unordered_checksum(expected, unit) == unordered_checksum(actual, unit))
        difference.kind = SAME_IN_OTHER_ORDER;
    return difference;
}

Elements elements_beyond_rounding(Arena *arena, Bytes expected, Bytes actual, ValueHints hints)
{
    Reading reading = reading_for(expected, actual, hints);
    Elements elements = {0};
    compare_elements(arena, &reading, &elements);
    return elements;
}

static const char *rounding_size_text(Arena *arena, const ValueDifference *difference)
{
    const ElementType *type = element_type_named(difference->element_type);
    if (difference->most_ulps == 0)
        return "only in the signs of zeros, in denormals or in the bits of NaNs";
    if (type && difference->most_ulps <= 2 * type->rounding_ulps)
        return text_format(arena, "by rounding, by at most %.0f ulp", ceil(difference->most_ulps));
    return text_format(arena, "by rounding, by at most %.1e of the values around them",
                       difference->most_relative);
}

const char *value_difference_text(Arena *arena, const ValueDifference *difference)
{
    const char *all = text_format(arena, "%s %s value%s", count_text(arena, difference->elements),
                                  difference->element_type, plural(difference->elements));
    const char *some =
        text_format(arena, "%s of %s", count_text(arena, difference->differing), all);
    const char *verb = difference->differing == 1 ? "differs" : "differ";
    switch (difference->kind) {
    case SAME_BYTES:
        return text_format(arena, "none of %s differs", all);
    case SAME_IN_OTHER_ORDER:
        return text_format(arena, "%s are in another order", some);
    case ROUNDING_ONLY:
        return text_format(arena, "%s %s %s", some, verb, rounding_size_text(arena, difference));
    default:
        return text_format(arena, "%s %s", some, verb);
    }
}
