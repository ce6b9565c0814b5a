#include "reproducer/value_rule.h"

#include <math.h>
#include <string.h>

/* ---- Comparing values ---- */

typedef struct {
    ValueRule rule;
    const unsigned char *expected, *actual;
    size_t count;
    long double mean_square; /* It is negative until it is needed. */
} Pair;

static double magnitude(double value)
{
    return value < 0 ? -value : value;
}

unsigned long long bits_of_element(const unsigned char *bytes, size_t size, size_t place)
{
    unsigned long long bits = 0;
    memcpy(&bits, bytes + place * size, size);
    return bits;
}

static double value_of_half(unsigned long long bits)
{
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? (1024 + fraction) * 0x1p-25 * (1U << exponent) : fraction * 0x1p-24;
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

bool real_of_element(const ValueRule *rule, const unsigned char *bytes, size_t place, double *real)
{
    unsigned long long bits = bits_of_element(bytes, rule->size, place);
    float narrow;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(real, &bits, sizeof *real);
    *real = rule->size == 8 ? *real : rule->size == 4 ? narrow : value_of_half(bits);
    if (rule->type != AS_REAL || !rule->is_guess)
        return rule->type == AS_REAL;
    /* Small negative integers are NaNs too, so only those that hardware makes are accepted. */
    if (isnan(*real))
        return rule->size == 8 ? !(bits << 13) || bits == ~0ULL >> 1
                               : !(bits << 42) || bits == ~0U >> 1;
    double widest = rule->size == 8 ? 1e100 : 1e30;
    return *real == 0 || (magnitude(*real) <= widest && magnitude(*real) * widest >= 1);
}

static bool finite_element(const Pair *pair, const unsigned char *bytes, size_t place, double *real)
{
    return real_of_element(&pair->rule, bytes, place, real) && isfinite(*real);
}

static long double mean_square(Pair *pair)
{
    double value;
    if (pair->mean_square < 0) {
        pair->mean_square = 0;
        for (size_t i = 0; i < pair->count; i++)
            if (finite_element(pair, pair->expected, i, &value))
                pair->mean_square += (long double)value * value / pair->count;
    }
    return pair->mean_square;
}

/* A small result of large terms, as in an FFT, has the error of those terms. Their size shows in a
 * third of its neighbours, or else in the whole buffer if the neighbours have errors as it has. */
static bool neighbours_explain(Pair *pair, size_t place, double error)
{
    double scale = error / pair->rule.tolerance, expected, actual;
    unsigned neighbours = 0, large = 0, as_wrong = 0;
    for (size_t i = place > 16 ? place - 16 : 0; i <= place + 16 && i < pair->count; i++) {
        if (i == place || !finite_element(pair, pair->expected, i, &expected) ||
            !finite_element(pair, pair->actual, i, &actual) || (expected == 0 && actual == 0))
            continue;
        neighbours++;
        large += magnitude(expected) >= scale;
        as_wrong += 16 * magnitude(actual - expected) >= error;
    }
    return 3 * large > neighbours || (as_wrong >= 2 && 4 * as_wrong > neighbours &&
                                      mean_square(pair) >= (long double)scale * scale);
}

static bool is_right(Pair *pair, size_t place)
{
    size_t size = pair->rule.size;
    double expected, actual;
    if (!memcmp(pair->expected + place * size, pair->actual + place * size, size))
        return true;
    if (pair->rule.tolerance == 0 ||
        !real_of_element(&pair->rule, pair->expected, place, &expected) ||
        !real_of_element(&pair->rule, pair->actual, place, &actual))
        return false;
    if (!isfinite(expected) || !isfinite(actual))
        return isnan(expected) && isnan(actual);
    /* A driver may flush denormals to zero. */
    double least = size == 8 ? 0x1p-1022 : size == 4 ? 0x1p-126 : 0x1p-14;
    double error = magnitude(actual - expected);
    return (error <= least && magnitude(expected) <= 2 * least) ||
           error <= pair->rule.tolerance * magnitude(expected) ||
           neighbours_explain(pair, place, error);
}

/* Each element is scrambled, so that errors in two of them do not cancel. */
static unsigned long long sum_in_any_order(const unsigned char *bytes, size_t size, size_t count)
{
    unsigned long long sum = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned long long bits = bits_of_element(bytes, size, i);
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
        sum += bits ^ bits >> 31;
    }
    return sum;
}

size_t count_wrong_values(ValueRule rule, const unsigned char *expected,
                          const unsigned char *actual, size_t bytes, size_t *places, size_t room)
{
    size_t unit = rule.is_guess && rule.size == 8 ? 4 : rule.size, wrong = 0;
    if (!memcmp(expected, actual, bytes) ||
        (rule.any_order && sum_in_any_order(expected, unit, bytes / unit) ==
                               sum_in_any_order(actual, unit, bytes / unit)))
        return 0;
    Pair whole = {rule, expected, actual, bytes / rule.size, -1};
    Pair floats = {
        {.type = AS_REAL, .size = 4, .tolerance = rule.float_tolerance, .is_guess = true},
        expected,
        actual,
        bytes / 4,
        -1};
    for (size_t i = 0; i < whole.count; i++) {
        if (is_right(&whole, i) ||
            (rule.float_tolerance != 0 && is_right(&floats, 2 * i) && is_right(&floats, 2 * i + 1)))
            continue;
        if (wrong < room)
            places[wrong] = i;
        wrong++;
    }
    return wrong;
}
