/* Says how a buffer is compared. This file and value_rule.c are part of every reproducer, so they
 * use only the C library. boinc-replay uses them too, to know what a reproducer will say. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The bytes of a buffer are compared as elements of one type. */
typedef struct {
    enum { AS_UNSIGNED, AS_SIGNED, AS_REAL } type;
    size_t size;
    /* Rounding may move a real by this part of its own size, or of that of the values around it. */
    double tolerance;
    /* The layout is unknown, so an element has no tolerance unless it looks like a real. */
    bool is_guess;
    double float_tolerance; /* If this is not 0, floats may lie among the doubles. */
    bool any_order;         /* The elements may change places, since the kernel uses atomics. */
} ValueRule;

/* Counts the elements that are wrong by the rule, and stores the places of the first `room`. */
size_t count_wrong_values(ValueRule rule, const unsigned char *expected,
                          const unsigned char *actual, size_t bytes, size_t *places, size_t room);
unsigned long long bits_of_element(const unsigned char *bytes, size_t size, size_t place);
/* Gives false if the element is not to be taken as a real. */
bool real_of_element(const ValueRule *rule, const unsigned char *bytes, size_t place, double *real);
