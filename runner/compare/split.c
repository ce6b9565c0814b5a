#include "compare/split.h"

#include <ctype.h>
#include <string.h>

enum { WORD, SPACE, SEPARATOR, PUNCTUATION, END };

/* clang-format off */
static const unsigned char kinds[256] = {
    ['\0'] = END, [','] = SEPARATOR, [';'] = SEPARATOR,
    [' '] = SPACE, ['\t'] = SPACE, ['\r'] = SPACE, ['\n'] = SPACE, ['\f'] = SPACE, ['\v'] = SPACE,
    [':'] = PUNCTUATION, ['='] = PUNCTUATION, ['<'] = PUNCTUATION, ['>'] = PUNCTUATION, ['('] = PUNCTUATION, [')'] = PUNCTUATION,
    ['['] = PUNCTUATION, [']'] = PUNCTUATION, ['{'] = PUNCTUATION, ['}'] = PUNCTUATION, ['"'] = PUNCTUATION, ['\''] = PUNCTUATION,
    ['|'] = PUNCTUATION,
};
/* clang-format on */

static int kind_of(char c)
{
    return kinds[(unsigned char)c];
}

static bool is_blank_after_trim(char *line, size_t length)
{
    while (length && kind_of(line[length - 1]) == SPACE)
        length--;
    line[length] = '\0';
    return !length;
}

const char *next_line(LineReader *reader)
{
    const Rule *rule = reader->rule;
    while (*reader->rest) {
        char *line = reader->rest, *end = line + strcspn(line, "\r\n");
        reader->rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        reader->number++;
        *end = '\0';
        const char *cut = *rule->ignore_from ? strstr(line, rule->ignore_from) : NULL;
        if (is_blank_after_trim(line, (size_t)((cut ? cut : end) - line)))
            reader->ignored += cut != NULL;
        else if (*rule->ignore_lines && matches_any(rule->ignore_lines, line))
            reader->ignored++;
        else
            return line;
    }
    return NULL;
}

static const char *end_of_word(const char *at)
{
    while (kind_of(*at) == WORD)
        at++;
    return at;
}

/* Returns true if the word from `start` to `end` is a whole number, and a comma and a digit
 * follow. */
static bool has_fraction_after_comma(const char *start, const char *end)
{
    start += *start == '+' || *start == '-';
    return end[0] == ',' && isdigit((unsigned char)end[1]) && start < end &&
           start + strspn(start, "0123456789") == end;
}

Value next_value(ValueReader *reader)
{
    const char *at = reader->rest;
    reader->tabs = 0;
    for (;; at++) {
        int kind = kind_of(*at);
        reader->tabs += *at == '\t';
        if (kind == SPACE)
            continue;
        if (kind == WORD || kind == PUNCTUATION)
            break;
        bool is_empty_field = kind == END ? reader->after_separator : !reader->in_field;
        reader->in_field = false;
        reader->after_separator = kind == SEPARATOR;
        reader->rest = at + (kind == SEPARATOR);
        if (is_empty_field || kind == END)
            return (Value){is_empty_field ? at : NULL, 0};
    }
    const char *end = kind_of(*at) == PUNCTUATION ? at + 1 : end_of_word(at);
    if (reader->decimal_commas && has_fraction_after_comma(at, end))
        end = end_of_word(end + 1);
    reader->rest = end;
    reader->in_field = true;
    reader->after_separator = false;
    return (Value){at, (size_t)(end - at)};
}

Value value_at(ValueReader reader, size_t index)
{
    Value value = next_value(&reader);
    for (; index && value.text; index--)
        value = next_value(&reader);
    return value;
}

size_t count_values(ValueReader reader)
{
    size_t count = 0;
    while (next_value(&reader).text)
        count++;
    return count;
}

bool same_text(Value a, Value b)
{
    return a.text && b.text && a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

int order_of_texts(Value a, Value b)
{
    size_t common = a.length < b.length ? a.length : b.length;
    int order = common ? memcmp(a.text, b.text, common) : 0;
    if (!order && a.length != b.length)
        return a.length < b.length ? -1 : 1;
    return order ? order : (a.text != NULL) - (b.text != NULL);
}

Value whole_line(const char *line)
{
    return (Value){line, line ? strlen(line) : 0};
}

bool may_have_decimal_comma(const char *line)
{
    for (const char *comma = line; (comma = strchr(comma, ',')); comma++) {
        const char *start = comma, *end = end_of_word(comma + 1);
        while (start > line && kind_of(start[-1]) == WORD)
            start--;
        bool is_in_list =
            (start > line && start[-1] == ',') || (end[0] == ',' && kind_of(end[1]) != SPACE);
        if (!is_in_list && has_fraction_after_comma(start, comma) &&
            !memchr(comma, '.', (size_t)(end - 1 - comma)))
            return true;
    }
    return false;
}
