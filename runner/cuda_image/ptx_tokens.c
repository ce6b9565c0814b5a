#include "cuda_image/ptx_tokens.h"

#include <stdlib.h>
#include <string.h>

/* The app's locale must not matter, so this does without ctype.h. */
static bool is_digit(unsigned char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_in_word(unsigned char byte)
{
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || is_digit(byte) || byte == '_' ||
           byte == '.' || byte == '%' || byte == '$';
}

static Bytes take(Bytes *text, size_t size)
{
    Bytes taken = {text->start, size};
    *text = (Bytes){text->start + size, text->size - size};
    return taken;
}

/* Gives the length up to and including the next `end` after `from`, or else that of the text. */
static size_t length_through(Bytes text, size_t from, const char *end)
{
    const unsigned char *found = memmem(text.start + from, text.size - from, end, strlen(end));
    return found ? (size_t)(found - text.start) + strlen(end) : text.size;
}

static void skip_blanks(Bytes *text)
{
    while (text->size) {
        if (*text->start <= ' ')
            take(text, 1);
        else if (*text->start == '/' && bytes_begin(*text, "//"))
            take(text, length_through(*text, 2, "\n"));
        else if (*text->start == '/' && bytes_begin(*text, "/*"))
            take(text, length_through(*text, 2, "*/"));
        else
            return;
    }
}

Bytes ptx_token(Bytes *text)
{
    skip_blanks(text);
    const unsigned char *at = text->start;
    if (text->size && *at == '"')
        return take(text, length_through(*text, 1, "\""));
    size_t size = 0;
    while (size < text->size) {
        if (is_in_word(at[size]))
            size++;
        else if (size && at[size] == ':' && size + 1 < text->size && at[size + 1] == ':')
            size += 2;
        else
            break;
    }
    return take(text, size || !text->size ? size : 1);
}

bool is_sign(Bytes token, char sign)
{
    return token.size == 1 && *token.start == (unsigned char)sign;
}

bool ptx_skip_past(Bytes *text, char sign)
{
    for (Bytes token; (token = ptx_token(text)).size;)
        if (is_sign(token, sign))
            return true;
    return false;
}

bool is_identifier(Bytes token)
{
    return token.size && is_in_word(*token.start) && !is_digit(*token.start) &&
           !memchr(token.start, '.', token.size);
}

Bytes take_modifier(Bytes *word)
{
    take(word, word->size && *word->start == '.');
    const unsigned char *dot = memchr(word->start, '.', word->size);
    Bytes part = take(word, dot ? (size_t)(dot - word->start) : word->size);
    const unsigned char *colon = memchr(part.start, ':', part.size);
    return colon ? take(&part, (size_t)(colon - part.start)) : part;
}

uint32_t small_number(Bytes token)
{
    char text[16] = "", *end;
    if (!token.size || token.size >= sizeof text || !is_digit(*token.start))
        return 0;
    memcpy(text, token.start, token.size);
    unsigned long number = strtoul(text, &end, 0);
    return *end || number > 1000000 ? 0 : (uint32_t)number;
}

int compare_tokens(Bytes one, Bytes other)
{
    if (one.size != other.size)
        return one.size < other.size ? -1 : 1;
    return memcmp(one.start, other.start, one.size);
}
