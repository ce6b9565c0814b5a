/* Splits a result into lines, and a line into values, with no memory of its own. */
#pragma once

#include "compare/number.h"
#include "task/rule.h"

typedef struct {
    const Rule *rule;
    char *rest;
    size_t number, ignored;
} LineReader;

/* The next line that is neither blank nor ignored, or NULL. The text is cut up in place. */
const char *next_line(LineReader *reader);

typedef struct {
    const char *rest;
    bool decimal_commas;
    bool in_field, after_separator;
    size_t tabs; /* that came before the latest value */
} ValueReader;

/* A comma or a semicolon parts two values as a space does, and may leave an empty one. Other marks
 * are values themselves. Past the last value, its text is NULL. */
Value next_value(ValueReader *reader);
Value value_at(ValueReader reader, size_t index);
size_t count_values(ValueReader reader);
bool same_text(Value a, Value b);
/* Orders two values by their bytes, as strcmp does. An absent value comes before an empty one. */
int order_of_texts(Value a, Value b);
Value whole_line(const char *line);

/* True for "x 1,5", and false for "1,5,2" and "1.5,2", whose commas can only part values. */
bool may_have_decimal_comma(const char *line);
