#include "xml/scanner.h"

#include "base/escape.h"

#include <string.h>

#define SPACES " \t\n\v\f\r"

/* Takes the text from `from` up to `end`, and moves on past `end`. Gives NULL if there is none. */
static const char *take_until(XmlScanner *scanner, const char *from, const char *end)
{
    const char *found = strstr(from, end);
    scanner->next = found ? found + strlen(end) : from + strlen(from);
    return found ? text_slice(scanner->arena, from, (size_t)(found - from)) : NULL;
}

/* BOINC keeps every slash, even one in an attribute's value. */
static const char *tag_name(Arena *arena, const char *inside)
{
    size_t length = strcspn(inside, SPACES);
    return text_format(arena, "%.*s%s", (int)length, inside,
                       strchr(inside + length, '/') ? "/" : "");
}

bool scanner_advance(XmlScanner *scanner)
{
    static const char cdata[] = "<![CDATA[", comment[] = "<!--";
    const char *at;
    while (starts_with(at = scanner->next + strspn(scanner->next, SPACES), comment))
        take_until(scanner, at + strlen(comment), "-->");
    scanner->token_start = at;
    scanner->is_cdata = starts_with(at, cdata);
    scanner->is_tag = *at == '<' && !scanner->is_cdata;
    const char *inside = scanner->is_cdata ? take_until(scanner, at + strlen(cdata), "]]>")
                         : scanner->is_tag ? take_until(scanner, at + 1, ">")
                                           : take_until(scanner, at, "<");
    scanner->token = "";
    if (!inside)
        return false;
    scanner->next -= *at != '<';
    scanner->token =
        scanner->is_tag ? tag_name(scanner->arena, inside) : text_trim(scanner->arena, inside);
    return true;
}

bool scanner_at(const XmlScanner *scanner, const char *tag)
{
    return scanner->is_tag && text_equal(scanner->token, tag);
}

static bool is_at_empty_element(const XmlScanner *scanner, const char *tag)
{
    return scanner->is_tag && starts_with(scanner->token, tag) &&
           text_equal(scanner->token + strlen(tag), "/");
}

static bool is_at_end_tag(const XmlScanner *scanner, const char *tag)
{
    return scanner->is_tag && *scanner->token == '/' && text_equal(scanner->token + 1, tag);
}

const char *scanner_enter(XmlScanner *scanner, const char *root)
{
    FOR_EACH (mark, WORDS(scanner->arena, "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"))
        if (starts_with(scanner->next, *mark))
            return "it begins with a byte-order mark, so save it as UTF-8 without one";
    if (scanner_advance(scanner) && scanner->is_tag && strstr(scanner->token, "?xml"))
        scanner_advance(scanner);
    return scanner_at(scanner, root)
               ? NULL
               : text_format(scanner->arena, "it does not begin with <%s>", root);
}

bool scanner_text(XmlScanner *scanner, const char *tag, const char **value)
{
    const char *text = "";
    if (!is_at_empty_element(scanner, tag)) {
        if (!scanner_at(scanner, tag) || !scanner_advance(scanner))
            return false;
        if (!scanner->is_tag) {
            text =
                scanner->is_cdata ? scanner->token : xml_unescape(scanner->arena, scanner->token);
            scanner_advance(scanner);
        }
        if (!is_at_end_tag(scanner, tag))
            return false;
    }
    *value = text;
    return true;
}

bool scanner_real(XmlScanner *scanner, const char *tag, double *value)
{
    const char *text;
    double number = 0;
    if (!scanner_at(scanner, tag) || !scanner_text(scanner, tag, &text) ||
        (*text && !parse_real(text, &number)))
        return false;
    *value = number;
    return true;
}

bool scanner_flag(XmlScanner *scanner, const char *tag, bool *value)
{
    double number = 1;
    if (!is_at_empty_element(scanner, tag) && !scanner_real(scanner, tag, &number))
        return false;
    *value = number != 0;
    return true;
}
