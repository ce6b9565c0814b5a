#include "compare/number.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { LARGEST_EXPONENT = LDBL_MAX_10_EXP - 24, SHORTEST_CHECKSUM = 8 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_sign(char c)
{
    return c == '+' || c == '-';
}

/* Returns the number of digits. A comma is read as a decimal mark, because any other comma has
 * already ended the value. */
static size_t read_mantissa(const char *at, const char *end, Number *number)
{
    size_t digits = 0;
    long whole = 0, before_first = 0;
    for (; at < end; at++) {
        if ((*at == '.' || *at == ',') && !number->has_point) {
            number->has_point = true;
            continue;
        }
        if (!is_digit(*at))
            break;
        if (!number->first && *at != '0')
            number->first = at;
        digits++;
        whole += !number->has_point;
        before_first += !number->first;
    }
    number->end = at;
    number->exponent = whole - before_first - 1;
    return digits;
}

/* Fortran writes D for E, and leaves the letter out when the exponent has three digits. Without a
 * point or a sign, 12E45678 and 0E12 are more likely checksums than numbers. */
static bool read_exponent(const char *start, const char *end, Number *number)
{
    const char *at = number->end;
    char letter = (char)(is_sign(*at) ? 0 : *at++ | 0x20);
    bool has_sign = at < end && is_sign(*at), negative = has_sign && *at == '-';
    at += has_sign;
    bool is_plain = number->has_point || has_sign ||
                    (letter == 'e' && *start != '0' && end - start < SHORTEST_CHECKSUM);
    if (letter ? (letter != 'e' && letter != 'd') || !is_plain || at == end
               : end - at != 3 || *at == '0' || start[1] != '.')
        return false;
    long exponent = 0;
    for (; at < end; at++) {
        if (!is_digit(*at) || exponent > LARGEST_EXPONENT)
            return false;
        exponent = 10 * exponent + (*at - '0');
    }
    number->exponent += negative ? -exponent : exponent;
    return true;
}

bool read_number(Value value, Number *number)
{
    if (!value.length)
        return false;
    const char *start = value.text + is_sign(*value.text), *end = value.text + value.length;
    *number = (Number){.negative = *value.text == '-'};
    size_t digits = read_mantissa(start, end, number);
    if (!digits || (number->end < end && !read_exponent(start, end, number)))
        return false;
    number->is_zero_padded = !number->has_point && digits > 1 && *start == '0';
    if (number->is_zero_padded && digits >= SHORTEST_CHECKSUM)
        return false;
    return !number->first ||
           (number->exponent <= LARGEST_EXPONENT && number->exponent >= -LARGEST_EXPONENT);
}

/* Returns the next digit, or 0 once the digits have run out. */
static int take_digit(Number *number)
{
    if (number->first < number->end && !is_digit(*number->first))
        number->first++;
    return number->first < number->end ? *number->first++ - '0' : 0;
}

static int sign_of(const Number *number)
{
    return !number->first ? 0 : number->negative ? -1 : 1;
}

int number_order(const Number *a, const Number *b)
{
    int sign = sign_of(a);
    if (!sign || sign != sign_of(b))
        return sign - sign_of(b);
    if (a->exponent != b->exponent)
        return a->exponent < b->exponent ? -sign : sign;
    Number x = *a, y = *b;
    int order = 0;
    while (!order && (x.first < x.end || y.first < y.end))
        order = take_digit(&x) - take_digit(&y);
    return sign * order;
}

/* Multiplies by a power of ten. Calling powl for this would take most of a comparison's time. */
static long double scaled(long double value, long exponent)
{
    long double power = 1, square = 10;
    for (long left = exponent < 0 ? -exponent : exponent; left; left /= 2) {
        power *= left % 2 ? square : 1;
        square *= left > 1 ? square : 1;
    }
    return exponent < 0 ? value / power : value * power;
}

long double number_value(const Number *number)
{
    Number rest = *number;
    long double value = 0;
    for (; rest.first && rest.first < rest.end && value < 1e19L; rest.exponent--)
        value = 10 * value + take_digit(&rest);
    return number->first ? sign_of(number) * scaled(value, rest.exponent + 1) : 0;
}

long double number_distance(const Number *a, const Number *b)
{
    if (!a->first || sign_of(a) != sign_of(b) || a->exponent > b->exponent + 1 ||
        b->exponent > a->exponent + 1)
        return fabsl(number_value(a) - number_value(b));
    Number x = *a, y = *b;
    long place = x.exponent > y.exponent ? x.exponent : y.exponent;
    long double distance = 0;
    for (; (x.first < x.end || y.first < y.end) && fabsl(distance) < 1e18L; place--)
        distance = 10 * distance + (place > x.exponent ? 0 : take_digit(&x)) -
                   (place > y.exponent ? 0 : take_digit(&y));
    return fabsl(scaled(distance, place + 1));
}

/* A spelling that begins with a small letter matches in any case. The word may have a number
 * directly before or after it, as happens in columns of fixed width. Microsoft's spellings begin
 * with '#' and follow a decimal point, and the precision may have cut them short. */
static bool has_spelling(Value value, const char *const *spellings)
{
    const char *at = value.text, *end = at + value.length;
    while (at < end && (is_digit(*at) || is_sign(*at) || *at == '.'))
        at++;
    for (; at < end && *spellings; spellings++) {
        if (**spellings != *at && **spellings != (*at | 0x20))
            continue;
        size_t length = strlen(*spellings);
        if (length > (size_t)(end - at) ||
            (islower((unsigned char)**spellings) ? strncasecmp : strncmp)(at, *spellings, length) !=
                0)
            continue;
        const char *next = at + length;
        if (*at == '#' ? at > value.text && at[-1] == '.'
                       : next == end || strchr("%.+", *next) ||
                             (*next == '-' && next + 1 < end && strchr("0123456789ni", next[1])))
            return true;
    }
    return false;
}

/* "NaNS" must be spelled exactly, since a log may say that it found no "NaNs". "Nan" is also a
 * name, and is taken for one where a word follows it. */
bool is_nan(Value value)
{
    static const char *const spellings[] = {"nan", "nanq", "qnan", "snan", "NaNS", "#IND",
                                            "#IO", "#Q",   "#R",   "#S",   NULL};
    return value.length && has_spelling(value, spellings) &&
           !(strncmp(value.text, "Nan ", 4) == 0 && isalpha((unsigned char)value.text[4]));
}

bool is_infinity(Value value)
{
    static const char *const spellings[] = {"inf", "infinity", "#INF", "#J", "\xE2\x88\x9E", NULL};
    return value.length && has_spelling(value, spellings);
}
