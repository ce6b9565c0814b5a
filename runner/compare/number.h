/* Reads numbers as results spell them. They are compared digit by digit, because a double holds
 * only 15 digits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    /* This is NULL for an absent value. The text goes on after `length`, to a NUL. */
    const char *text;
    size_t length;
} Value;

typedef struct {
    /* These enclose the digits, from the first that is not 0. `first` is NULL if the number is
     * zero. */
    const char *first, *end;
    long exponent; /* This is the power of ten of the digit at `first`. */
    bool negative, has_point;
    bool is_zero_padded; /* It is a whole number with a leading 0. */
} Number;

/* Returns false for a word, for what may be a hexadecimal checksum, and for a number that a long
 * double cannot hold. */
bool read_number(Value value, Number *number);
/* Returns a negative number, zero or a positive number, as strcmp does. */
int number_order(const Number *a, const Number *b);
long double number_value(const Number *number);
/* Returns |a - b|, which is accurate however many leading digits the two share. */
long double number_distance(const Number *a, const Number *b);

/* These know the spellings of C, Microsoft's library, Fortran, Java and Python. */
bool is_nan(Value value);
bool is_infinity(Value value);
