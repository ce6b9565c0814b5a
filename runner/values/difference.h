/* Tells how two versions of a buffer differ: in order only, by rounding, or in their values. */
#pragma once

#include "base/bytes.h"
#include "base/text.h"

#include <stdint.h>

/* They go from the most harmless to the least. */
typedef enum { SAME_BYTES, SAME_IN_OTHER_ORDER, ROUNDING_ONLY, OTHER_VALUES } ValueDifferenceKind;

/* This is what is known of the code that filled the buffer. Without atomics whose order can show,
 * another order is no excuse, and without floating-point arithmetic, rounding is none. */
typedef struct {
    const char *type_name; /* This is as in "float4*" or "struct cell*", or NULL if unknown. */
    bool uses_atomics, uses_float, uses_double;
} ValueHints;

/* `source` may be "" for a program that has none, in which case it may do anything. `kernel` may be
 * NULL. Otherwise only that kernel and what it can call counts, as far as the text shows. */
ValueHints hints_of_source(const char *source, const char *options, const char *kernel);

typedef struct {
    uint64_t element;
    const char *expected, *actual; /* These are written as the element's type would have them. */
} DifferingValue;

typedef struct {
    ValueDifferenceKind kind;
    const char *element_type; /* The bytes were read as this type, such as "uint" or "double". */
    size_t element_size;
    uint64_t elements, differing;
    /* These are the first few. For OTHER_VALUES they are those that rounding does not explain. */
    LIST(DifferingValue) values;
    /* For floating-point values, this is the largest error in units in the last place, and relative
     * to the scale of the values around it. */
    double most_ulps, most_relative;
} ValueDifference;

/* Both must have the same size. The time taken is linear in it, or nearly so. */
ValueDifference difference_between(Arena *arena, Bytes expected, Bytes actual, ValueHints hints);
typedef LIST(uint64_t) Elements;
/* Gives every element that differs by more than rounding, as `difference_between` counts them. */
Elements elements_beyond_rounding(Arena *arena, Bytes expected, Bytes actual, ValueHints hints);
/* Gives words such as "12 of 4,096 float values differ by rounding, by at most 2 ulp". */
const char *value_difference_text(Arena *arena, const ValueDifference *difference);

/* `exact` changes with any byte. `unordered` stays the same when 4-byte words change places. */
typedef struct {
    uint64_t exact, unordered;
} Checksums;

uint64_t exact_checksum(Bytes bytes);
Checksums checksums_of(Bytes bytes);
/* Stays the same when elements of this size, which is at most 8, change places. */
uint64_t unordered_checksum(Bytes bytes, size_t element_size);
