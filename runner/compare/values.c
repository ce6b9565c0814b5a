/* Compares two lines value by value. */
#include "compare/methods.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* Semicolons between fields are the mark of a table with decimal commas. */
ValueReader read_values(const TextComparer *text, const char *line)
{
    const char *semicolon = text->has_semicolons ? strchr(line, ';') : NULL;
    bool decimal = text->commas == COMMAS_UNKNOWN
                       ? semicolon && semicolon[1] && may_have_decimal_comma(line)
                       : text->commas == COMMAS_ARE_DECIMAL;
    return (ValueReader){.rest = line, .decimal_commas = decimal};
}

static const Column *find_column(Columns columns, size_t index)
{
    FOR_EACH (column, columns)
        if (column->index == index)
            return column;
    return NULL;
}

static Column unlisted_column(const Rule *rule, size_t index)
{
    return (Column){.index = index, .relative = rule->relative, .absolute = rule->absolute};
}

Column column_at(const TextComparer *text, size_t index)
{
    const Column *listed = find_column(text->columns, index);
    return listed ? *listed : unlisted_column(text->comparer.rule, index);
}

static long double distance_in(Column column, const Number *a, const Number *b)
{
    long double distance = number_distance(a, b);
    return column.period > 0 ? fminl(distance, fabsl(column.period - distance)) : distance;
}

/* A tolerance of 0.03 is a little less than that as a double, but is to let 103 pass for 100. */
static bool is_at_most(long double distance, long double tolerance)
{
    return tolerance > 0 && distance <= tolerance * (1 + 2 * DBL_EPSILON);
}

bool is_within(const Number *expected, const Number *actual, Column column)
{
    return !number_order(expected, actual) ||
           is_at_most(distance_in(column, expected, actual),
                      fmaxl(column.absolute, column.relative * fabsl(number_value(expected))));
}

/* A log may mark its lines with [INF]. */
static bool is_not_finite(Value value)
{
    return is_nan(value) || (is_infinity(value) && !starts_with(value.text, "INF]"));
}

/* Where commas part values, these may yet be the halves of -0,75 and 0,75, or of 1,05 and 1,5. */
static bool differ_in_form(Value a, const Number *x, Value b, const Number *y)
{
    if (x->has_point || y->has_point)
        return false;
    if (!x->first && !y->first)
        return a.text[a.length] == ',' || *x->end == 'e' || *x->end == 'E' || x->padded ||
               y->padded;
    return (x->padded || y->padded) && a.length != b.length;
}

static void note_tolerated(TextComparer *text, const Finding *finding, bool by_relative)
{
    Finding *largest = &text->tolerated[by_relative ? BY_RELATIVE : BY_ABSOLUTE];
    if (!largest->place.text ||
        (by_relative ? finding->size > largest->size : finding->distance > largest->distance))
        *largest = *finding;
}

/* With no tolerance the digits must agree, but a key is the same however it is written. */
static bool numbers_match(TextComparer *text, Finding *finding, Column column)
{
    Number a, b;
    if (!finding->expected.text || !read_number(finding->expected, &a) ||
        !read_number(finding->actual, &b) ||
        differ_in_form(finding->expected, &a, finding->actual, &b))
        return false;
    bool is_key = find_column(text->key, column.index);
    if (!number_order(&a, &b))
        return is_key || column.relative > 0 || column.absolute > 0;
    long double distance = distance_in(column, &a, &b),
                base = fabsl(number_value(a.first ? &a : &b));
    finding->size = (double)fminl(distance / base, DBL_MAX / 100);
    finding->distance = (double)fminl(distance, DBL_MAX);
    bool by_relative = a.first && is_at_most(distance, column.relative * base);
    if (!by_relative && !is_at_most(distance, column.absolute) &&
        !(is_key && is_at_most(distance, text->comparer.rule->key_tolerance)))
        return false;
    note_tolerated(text, finding, by_relative);
    return true;
}

static void compare_column(TextComparer *text, Finding finding, Column column)
{
    text->comparer.result->compared++;
    if (!same_text(finding.expected, finding.actual)) {
        if (!numbers_match(text, &finding, column))
            add_finding(text, finding);
    } else if (!text->first_nan.place.text && is_not_finite(finding.actual)) {
        text->first_nan = finding;
    }
}

static bool is_mark(Value value)
{
    return value.text && value.length == 1 && ispunct((unsigned char)*value.text);
}

/* A key and a NaN count in every column. */
static void compare_if_listed(TextComparer *text, Finding finding)
{
    size_t index = finding.column - 1;
    FOR_EACH (column, text->columns)
        if (column->index == index)
            compare_column(text, finding, *column);
    if (find_column(text->columns, index))
        return;
    if (find_column(text->key, index) || is_not_finite(finding.expected) ||
        is_not_finite(finding.actual))
        compare_column(text, finding, (Column){.index = index});
    else if (!is_mark(finding.expected))
        text->comparer.result->columns_left_out |= UINT64_C(1) << (index < 63 ? index : 63);
}

static bool has_columns(Columns columns, size_t count)
{
    FOR_EACH (column, columns)
        if (column->index >= count)
            return false;
    return true;
}

static size_t empty_fields_before(const ValueReader *reader, size_t index)
{
    return reader->tabs - (index && reader->tabs);
}

static void compare_as_read(TextComparer *text, Place place, ValueReader ours, ValueReader theirs,
                            Columns passed_over)
{
    /* A line that lacks the listed columns is no row of the table, and is compared whole. */
    size_t count = text->columns.count ? count_values(ours) : 0;
    bool is_row = count && count == count_values(theirs) && has_columns(text->columns, count);
    bool have_tabs = strchr(ours.rest, '\t') && strchr(theirs.rest, '\t');
    for (size_t i = 0;; i++) {
        Finding finding = {place, i + 1, next_value(&ours), next_value(&theirs), .size = INFINITY};
        if (!finding.expected.text && !finding.actual.text)
            return;
        if (have_tabs && finding.expected.text && finding.actual.text &&
            empty_fields_before(&ours, i) != empty_fields_before(&theirs, i)) {
            *(ours.tabs > theirs.tabs ? &finding.expected : &finding.actual) = whole_line("empty");
            add_finding(text, finding);
            return;
        }
        if (find_column(passed_over, i))
            continue;
        if (is_row)
            compare_if_listed(text, finding);
        else
            compare_column(text, finding, unlisted_column(text->comparer.rule, i));
    }
}

/* "1,5" is one number or two. Unless that is settled, the lines must match read either way. */
void compare_values(TextComparer *text, Place place, const char *expected, const char *actual,
                    Columns passed_over)
{
    ValueReader ours = read_values(text, expected), theirs = read_values(text, actual);
    ValueReader decimal[] = {{expected, .decimal_commas = true}, {actual, .decimal_commas = true}};
    bool is_ambiguous = text->commas == COMMAS_UNKNOWN &&
                        ((!ours.decimal_commas && may_have_decimal_comma(expected)) ||
                         (!theirs.decimal_commas && may_have_decimal_comma(actual))) &&
                        has_columns(text->columns, count_values(decimal[0]));
    size_t before = text->differing;
    if (is_ambiguous)
        compare_as_read(text, place, decimal[0], decimal[1], passed_over);
    if (text->differing == before)
        compare_as_read(text, place, ours, theirs, passed_over);
    text->comparer.result->has_doubtful_commas |= is_ambiguous && text->differing > before;
}
