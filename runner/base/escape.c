#include "base/escape.h"

#include <ctype.h>
#include <string.h>

size_t utf8_length(const char *text)
{
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    unsigned code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool forbidden = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
    return code >= smallest[length] && code <= 0x10FFFF && !forbidden ? length : 0;
}

bool is_plain_ascii(const char *text)
{
    while (*text >= ' ' && *text < 0x7F)
        text++;
    return !*text;
}

const char *as_utf8(Arena *arena, const char *text)
{
    if (is_plain_ascii(text))
        return text_copy(arena, text);
    Buffer result = {0};
    while (*text) {
        size_t length = utf8_length(text);
        unsigned char byte = (unsigned char)*text;
        const char latin1[] = {(char)(0xC0 | byte >> 6), (char)(0x80 | (byte & 0x3F))};
        buffer_add(arena, &result, length ? text : latin1, length ? length : sizeof latin1);
        text += length ? length : 1;
    }
    return buffer_text(&result);
}

const char *printable(Arena *arena, const char *text)
{
    if (is_plain_ascii(text))
        return text_copy(arena, text);
    Buffer result = {0};
    for (const unsigned char *at = (const unsigned char *)as_utf8(arena, text); *at; at++) {
        bool c1_control = at[0] == 0xC2 && at[1] < 0xA0;
        if (c1_control)
            at++;
        if (c1_control || *at < 0x20 || *at == 0x7F)
            buffer_format(arena, &result, "\\x%02x", *at);
        else
            buffer_add(arena, &result, (const char *)at, 1);
    }
    return buffer_text(&result);
}

const char *shell_quote(Arena *arena, const char *word)
{
    static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                   "0123456789_-+=/.,:@%";
    if (*word && !word[strspn(word, harmless)])
        return word;
    return text_format(arena, "'%s'", text_replace(arena, word, "'", "'\\''"));
}

const char *shell_command(Arena *arena, Words words)
{
    Words quoted = {0};
    FOR_EACH (word, words)
        words_add(arena, &quoted, shell_quote(arena, *word));
    return words_join(arena, quoted, " ");
}

const char *as_markup(Arena *arena, const char *text)
{
    Buffer result = {0};
    for (const char *at = printable(arena, text); *at; at++) {
        if (strchr("<>&\"'", *at))
            buffer_format(arena, &result, "&#%d;", *at);
        else
            buffer_add(arena, &result, at, 1);
    }
    return buffer_text(&result);
}

const char *tame_name(Arena *arena, const char *text, size_t length)
{
    char *tame = text_slice(arena, text, strnlen(text, length));
    for (char *at = tame; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == tame || !strchr(".-", *at)))
            *at = '_';
    return *tame ? tame : "_";
}
