/* Compares two lines value by value. */
#include "compare/methods.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* A table that has semicolons between its fields usually has decimal commas. */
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

/* As a double, a tolerance of 0.03 is slightly less than 0.03. The margin lets 103 still pass for
 * 100. */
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

/* A log may begin its lines with [INF], which stands for "information". */
static bool is_not_finite(Value value)
{
    return is_nan(value) || (is_infinity(value) && !starts_with(value.text, "INF]"));
}

/* Two whole numbers that a comma split off may really be halves of decimal numbers. Then -0 and 0
 * differ, as in -0,75 and 0,75, and so do 05 and 5, as in 1,05 and 1,5. */
static bool differ_in_form(Value a, const Number *x, Value b, const Number *y)
{
    if (x->has_point || y->has_point)
        return false;
    if (!x->first && !y->first)
        return a.text[a.length] == ',' || *x->end == 'e' || *x->end == 'E' || x->is_zero_padded ||
               y->is_zero_padded;
    return (x->is_zero_padded || y->is_zero_padded) && a.length != b.length;
}

static void note_tolerated(TextComparer *text, const Finding *finding, bool by_relative)
{
    Finding *largest = &text->tolerated[by_relative ? BY_RELATIVE : BY_ABSOLUTE];
    if (!largest->place.text ||
        (by_relative ? finding->size > largest->size : finding->distance > largest->distance))
        *largest = *finding;
}

/* Without a tolerance, equal numbers must also be written with the same digits. A key is the
 * exception, and is the same however it is written. */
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

static bool is_punctuation(Value value)
{
    return value.text && value.length == 1 && ispunct((unsigned char)*value.text);
}

/* A key, a NaN and an infinity are compared even in a column that the rule does not list. */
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
    else if (!is_punctuation(finding.expected))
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

static void compare_as_read(TextComparer *text, Place place, ValueReader expected,
                            ValueReader actual, Columns skipped)
{
    /* A line that lacks the listed columns is no row of the table, and is compared whole. */
    size_t count = text->columns.count ? count_values(expected) : 0;
    bool is_row = count && count == count_values(actual) && has_columns(text->columns, count);
    bool have_tabs = strchr(expected.rest, '\t') && strchr(actual.rest, '\t');
    for (size_t i = 0;; i++) {
        Finding finding = {place, i + 1, next_value(&expected), next_value(&actual),
                           .size = INFINITY};
        if (!finding.expected.text && !finding.actual.text)
            return;
        if (have_tabs && finding.expected.text && finding.actual.text &&
            empty_fields_before(&expected, i) != empty_fields_before(&actual, i)) {
            *(expected.tabs > actual.tabs ? &finding.expected : &finding.actual) =
                whole_line("empty");
            add_finding(text, finding);
            return;
        }
        if (find_column(skipped, i))
            continue;
        if (is_row)
            compare_if_listed(text, finding);
        else
            compare_column(text, finding, unlisted_column(text->comparer.rule, i));
    }
}

/* "1,5" can be one number or two. Unless something settles which, the lines must match when read
 * either way. */
void compare_values(TextComparer *text, Place place, const char *expected, const char *actual,
                    Columns skipped)
{
    ValueReader usual[] = {read_values(text, expected), read_values(text, actual)};
    ValueReader decimal[] = {{expected, .decimal_commas = true}, {actual, .decimal_commas = true}};
    bool is_ambiguous = text->commas == COMMAS_UNKNOWN &&
                        ((!usual[0].decimal_commas && may_have_decimal_comma(expected)) ||
                         (!usual[1].decimal_commas && may_have_decimal_comma(actual))) &&
                        has_columns(text->columns, count_values(decimal[0]));
    size_t before = text->differing;
    if (is_ambiguous)
        compare_as_read(text, place, decimal[0], decimal[1], skipped);
    if (text->differing == before)
        compare_as_read(text, place, usual[0], usual[1], skipped);
    text->comparer.result->has_doubtful_commas |= is_ambiguous && text->differing > before;
}
