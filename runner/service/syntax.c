#include "service/syntax.h"

#include "base/escape.h"
#include "base/variables.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MOST_LINES = 2000 };

typedef struct {
    Arena *arena;
    const char *file, *section;
    UnitLines *lines;
    Words *warnings;
    Error *error;
} UnitParser;

static bool skip_line(const UnitParser *parser, unsigned number, const char *reason)
{
    words_format(parser->arena, parser->warnings, "systemd ignores line %u of %s: %s", number,
                 parser->file, reason);
    return true;
}

static bool parse_line(UnitParser *parser, const char *text, unsigned number)
{
    Arena *arena = parser->arena;
    const char *line = text_trim(arena, text), *equals = strchr(line, '=');
    if (!*line)
        return true;
    if (parser->lines->count + parser->warnings->count >= MOST_LINES)
        return FAIL(parser->error, CAUSE_BAD_INPUT, "cannot read %s: the unit has over %d lines",
                    parser->file, MOST_LINES);
    if (!text_equal(as_utf8(arena, line), line))
        return FAIL(parser->error, CAUSE_BAD_INPUT,
                    "cannot read %s: line %u is not UTF-8, which systemd demands", parser->file,
                    number);
    if (*line == '[') {
        if (!ends_with(line, "]"))
            return FAIL(parser->error, CAUSE_BAD_INPUT,
                        "cannot read %s: line %u begins with [ and does not end with ]",
                        parser->file, number);
        parser->section = line;
        return matches_any("?Unit?|?Service?|?Install?|?X-*", line) ||
               skip_line(parser, number, "a service has no such section");
    }
    if (!parser->section)
        return skip_line(parser, number, "no [Service] comes before it");
    if (!text_equal(parser->section, "[Service]"))
        return true;
    if (!equals || equals == line)
        return skip_line(parser, number, "it is not NAME=VALUE");
    *LIST_ADD(arena, parser->lines) =
        (UnitLine){text_trim(arena, text_slice(arena, line, (size_t)(equals - line))),
                   text_trim(arena, equals + 1), parser->file, number};
    return true;
}

static bool is_continued(const char *line, size_t length)
{
    size_t backslashes = 0;
    while (backslashes < length && line[length - 1 - backslashes] == '\\')
        backslashes++;
    return backslashes % 2;
}

bool parse_unit_text(Arena *arena, const char *file, const char *text, UnitLines *lines,
                     Words *warnings, Error *error)
{
    UnitParser parser = {arena, file, NULL, lines, warnings, error};
    Buffer joined = {0};
    unsigned first = 0;
    text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (unsigned number = 1; *text; number++) {
        const char *line = text, *start = line + strspn(line, " \t");
        size_t length = strcspn(line, "\r\n");
        text += length + (starts_with(line + length, "\r\n") ? 2 : line[length] != '\0');
        if (*start == '#' || *start == ';')
            continue;
        first = joined.count ? first : number;
        buffer_add(arena, &joined, line, length);
        if (is_continued(line, length)) {
            joined.items[joined.count - 1] = ' ';
            continue;
        }
        if (!parse_line(&parser, buffer_text(&joined), first))
            return false;
        joined = (Buffer){0};
    }
    return parse_line(&parser, buffer_text(&joined), first);
}

/* `at` is at the opening quote. Gives what follows the closing one. */
static const char *read_quoted_value(Arena *arena, const char *at, Buffer *value)
{
    char quote = *at++;
    for (; *at && *at != quote; at++) {
        bool is_escape = quote == '"' && *at == '\\' && at[1] && strchr("\"\\`$\n", at[1]);
        at += is_escape;
        if (!is_escape || *at != '\n')
            buffer_add(arena, value, at, 1);
    }
    return at + (*at != '\0');
}

static const char *read_value(Arena *arena, const char *at, const char **text)
{
    Buffer value = {0};
    for (at += strspn(at, " \t"); *at == '"' || *at == '\''; at += strspn(at, " \t"))
        at = read_quoted_value(arena, at, &value);
    size_t kept = value.count;
    for (; *at && *at != '\n' && *at != '\r'; at++) {
        bool is_escape = *at == '\\' && at[1];
        at += is_escape;
        if (*at == '\n' || *at == '\r')
            continue;
        buffer_add(arena, &value, at, 1);
        kept = is_escape || !strchr(BLANKS, *at) ? value.count : kept;
    }
    *text = text_slice(arena, buffer_text(&value), kept);
    return at;
}

Words parse_environment_text(Arena *arena, const char *text)
{
    Words variables = {0};
    while (*(text += strspn(text, BLANKS))) {
        size_t length = strcspn(text, *text == '#' || *text == ';' ? "\r\n" : "=\r\n");
        const char *name = text_trim(arena, text_slice(arena, text, length)), *value;
        text += length;
        if (*text != '=')
            continue;
        text = read_value(arena, text + 1, &value);
        if (is_variable(text_format(arena, "%s=", name)))
            words_format(arena, &variables, "%s=%s", name, value);
    }
    return variables;
}

bool parse_boolean(const char *text, bool *value)
{
    SCOPED_ARENA(scratch);
    const char *word = text_lower(&scratch, text);
    bool is_true = matches_any("1|yes|y|true|t|on", word);
    if (!is_true && !matches_any("0|no|n|false|f|off", word))
        return false;
    *value = is_true;
    return true;
}

/* `at` follows the backslash. Gives the length of the escape, or 0 if it is not one. */
static size_t read_escape(const char *at, char *byte)
{
    static const char names[] = "abfnrtv\\\"'s", bytes[] = "\a\b\f\n\r\t\v\\\"' ";
    const char *name = *at ? strchr(names, *at) : NULL;
    if (name) {
        *byte = bytes[name - names];
        return 1;
    }
    bool is_hex = matches_any("x[[:xdigit:]][[:xdigit:]]*", at);
    if (!is_hex && !matches_any("[0-3][0-7][0-7]*", at))
        return 0;
    char digits[] = {(char)(is_hex ? '0' : at[0]), at[1], at[2], '\0'};
    *byte = (char)strtol(digits, NULL, is_hex ? 16 : 8);
    return *byte ? 3 : 0;
}

bool split_quoted(Arena *arena, const char *text, bool has_escapes, Words *words)
{
    while (*(text += strspn(text, BLANKS))) {
        Buffer word = {0};
        char quote = 0;
        for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
            char byte = *text;
            if (byte == quote || (!quote && (byte == '"' || byte == '\''))) {
                quote = (char)(quote ? 0 : byte);
                continue;
            }
            if (byte == '\\') {
                byte = text[1];
                size_t length = has_escapes ? read_escape(text + 1, &byte) : byte != '\0';
                if (!length)
                    return false;
                text += length;
            }
            buffer_add(arena, &word, &byte, 1);
        }
        if (quote)
            return false;
        words_add(arena, words, buffer_text(&word));
    }
    return true;
}

const char *in_unit_quotes(Arena *arena, const char *word)
{
    const char *text = text_replace(arena, text_replace(arena, word, "%", "%%"), "\\", "\\\\");
    text = text_replace(arena, text_replace(arena, text, "\"", "\\\""), "\n", "\\n");
    return text_format(arena, "\"%s\"", text);
}

const char *quote_for_unit(Arena *arena, const char *word)
{
    return strpbrk(word, BLANKS "\"'\\") ? in_unit_quotes(arena, word)
                                         : text_replace(arena, word, "%", "%%");
}

/* These are the values for the system's service manager. So %h and %u are root's, whatever User=
 * says. */
static const char *specifier_value(Arena *arena, const char *unit_name, char letter)
{
    static const char *const fixed[] = {"%%",        "t/run", "S/var/lib", "C/var/cache", "E/etc",
                                        "L/var/log", "T/tmp", "V/var/tmp", "h/root",      "uroot",
                                        "U0",        "groot", "G0"};
    FOR_EACH_ROW (row, fixed)
        if (**row == letter)
            return *row + 1;
    const char *dot = strrchr(unit_name, '.');
    const char *stem = dot ? text_slice(arena, unit_name, (size_t)(dot - unit_name)) : unit_name;
    const char *at = strchr(stem, '@'), *instance = at ? at + 1 : "";
    switch (letter) {
    case 'n':
        return unit_name;
    case 'N':
        return stem;
    case 'p':
        return text_slice(arena, stem, strcspn(stem, "@"));
    case 'i':
        return instance;
    case 'I':
        return strchr(instance, '\\') ? NULL : text_replace(arena, instance, "-", "/");
    default:
        return NULL;
    }
}

const char *expand_specifiers(Arena *arena, const char *unit_name, const char *text)
{
    Buffer expanded = {0};
    for (; *text; text++) {
        if (*text != '%' || (text[1] != '%' && !isalnum((unsigned char)text[1]))) {
            buffer_add(arena, &expanded, text, 1);
            continue;
        }
        const char *value = specifier_value(arena, unit_name, *++text);
        if (!value)
            return NULL;
        buffer_add(arena, &expanded, value, strlen(value));
    }
    return buffer_text(&expanded);
}
