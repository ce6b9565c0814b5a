/* Splits a result into lines, and a line into values, without allocating memory. */
#pragma once

#include "compare/number.h"
#include "task/rule.h"

typedef struct {
    const Rule *rule;
    char *rest;
    size_t number, ignored;
} LineReader;

/* Returns the next line that is neither blank nor ignored, or NULL. The text is cut up in place. */
const char *next_line(LineReader *reader);

typedef struct {
    const char *rest;
    bool decimal_commas;
    bool in_field, after_separator;
    size_t tabs; /* This many tabs came before the latest value. */
} ValueReader;

/* A comma or a semicolon separates two values as a space does, but two in a row enclose an empty
 * value. A bracket, a quote or similar punctuation is a value itself. After the last value, the
 * result's text is NULL. */
Value next_value(ValueReader *reader);
Value value_at(ValueReader reader, size_t index);
size_t count_values(ValueReader reader);
bool same_text(Value a, Value b);
/* Orders two values by their bytes, as strcmp does. An absent value comes before an empty one. */
int order_of_texts(Value a, Value b);
Value whole_line(const char *line);

/* Returns true for "x 1,5". It returns false for "1,5,2" and "1.5,2", whose commas can only
 * separate values. */
bool may_have_decimal_comma(const char *line);
