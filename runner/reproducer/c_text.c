#include "reproducer/c_text.h"

#include "values/element.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LINE_LENGTH = 64, MOST_NAME_LENGTH = 32, MOST_COMMENT_LENGTH = 200, MOST_DECIMAL = 1 << 24 };

static bool is_visible_ascii(char c)
{
    return c >= ' ' && c <= '~';
}

const char *c_string(Arena *arena, const char *text)
{
    Buffer literal = {0};
    size_t line_start = 0;
    buffer_format(arena, &literal, "\"");
    for (const char *at = text; *at; at++) {
        /* Two question marks may begin a trigraph. */
        if (*at == '"' || *at == '\\' || (*at == '?' && at > text && at[-1] == '?'))
            buffer_format(arena, &literal, "\\%c", *at);
        else if (is_visible_ascii(*at))
            buffer_add(arena, &literal, at, 1);
        else
            buffer_format(arena, &literal, "\\%03o", (unsigned char)*at);
        if (*at == ' ' && at[1] && literal.count - line_start > LINE_LENGTH) {
            buffer_format(arena, &literal, "\"\n        \"");
            line_start = literal.count;
        }
    }
    buffer_format(arena, &literal, "\"");
    return buffer_text(&literal);
}

const char *c_comment(Arena *arena, const char *text)
{
    Buffer comment = {0};
    for (const char *at = text; *at && comment.count < MOST_COMMENT_LENGTH; at++) {
        if (is_visible_ascii(*at))
            buffer_add(arena, &comment, at, 1);
        else
            buffer_format(arena, &comment, "\\x%02x", (unsigned char)*at);
        if (starts_with(at, "*/") || starts_with(at, "/*") || starts_with(at, "??"))
            buffer_format(arena, &comment, " ");
    }
    return buffer_text(&comment);
}

const char *c_name_part(Arena *arena, const char *text)
{
    char *name = text_slice(arena, text, strnlen(text, MOST_NAME_LENGTH));
    for (char *at = name; *at; at++)
        if (!(*at >= 'a' && *at <= 'z') && !(*at >= 'A' && *at <= 'Z') &&
            !(*at >= '0' && *at <= '9'))
            *at = '_';
    return name;
}

static const ElementType *integer_type_for(size_t size)
{
    return element_type_named(size == 8       ? "ulong"
                              : size % 4 == 0 ? "uint"
                              : size == 2     ? "ushort"
                                              : "uchar");
}

/* No literal gives a half, or the bits of an infinity or a NaN. */
static bool has_literals(const ElementType *type, Bytes bytes)
{
    for (size_t i = 0; type->fraction_bits && i < bytes.size / type->size; i++)
        if (type->size == 2 || !isfinite(real_of_bits(type, element_bits(bytes, type, i))))
            return false;
    return true;
}

static const char *literal_of(Arena *arena, const ElementType *type, uint64_t bits)
{
    const char *text = element_text(arena, type, bits);
    if (type->fraction_bits)
        return text_format(arena, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0",
                           type->size == 4 ? "f" : "");
    if (type->is_signed)
        return bits == 1ULL << 63 ? "CL_LONG_MIN" : text;
    return bits <= MOST_DECIMAL ? text_format(arena, "%" PRIu64, bits) : text;
}

const char *c_values(Arena *arena, const char *type_name, Bytes bytes)
{
    const ElementType *type = element_type_named(type_name);
    if (!type || bytes.size % type->size)
        type = integer_type_for(bytes.size);
    else if (!has_literals(type, bytes))
        type = integer_type_for(type->size);
    Buffer text = {0};
    size_t line_start = 0;
    buffer_format(arena, &text, "cl_%s", type->name);
    for (size_t i = 0; i < bytes.size / type->size; i++) {
        bool breaks = text.count - line_start > LINE_LENGTH;
        line_start = breaks ? text.count : line_start;
        buffer_format(arena, &text, ",%s%s", breaks ? "\n        " : " ",
                      literal_of(arena, type, element_bits(bytes, type, i)));
    }
    return buffer_text(&text);
}
