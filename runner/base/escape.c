#include "base/escape.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

/* Returns the length of the UTF-8 character that `text` begins with, or 0 if there is no valid one.
 * U+FFFE and U+FFFF do not count, because XML forbids them. */
static size_t utf8_length(const char *text)
{
    int32_t length = 0;
    UChar32 character;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" /* ICU's macro narrows its own variables. */
    U8_NEXT((const uint8_t *)text, length, -1, character);
#pragma GCC diagnostic pop
    return character < 0 || character == 0xFFFE || character == 0xFFFF ? 0 : (size_t)length;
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
        uint8_t from_latin1[U8_MAX_LENGTH];
        size_t length = utf8_length(text), converted = 0;
        U8_APPEND_UNSAFE(from_latin1, converted, (unsigned char)*text);
        buffer_add(arena, &result, length ? text : (char *)from_latin1,
                   length ? length : converted);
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

static const char special_characters[] = "<>&\"'";
static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"};

const char *xml_entity(unsigned char byte)
{
    const char *found = byte ? strchr(special_characters, byte) : NULL;
    return found ? entities[found - special_characters] : NULL;
}

const char *xml_escape(Arena *arena, const char *text, XmlStyle style)
{
    static const struct {
        const char *by_name, *by_number, *kept_controls;
        int control_base;
        bool keeps_utf8, keeps_other_bytes;
    } styles[] = {
        [XML_FOR_REPORT] = {"", special_characters, "", 0, true, true},
        [XML_FOR_TASK_FILE] = {"<>&", "", "\n\t", XML_BYTE_PLANE, true, false},
        [XML_AS_CLIENT_TEXT] = {"<&", "", "", 0, true, true},
        [XML_AS_CLIENT_NAME] = {"<&", "", "", 0, false, false},
    };
    Buffer xml = {0};
    for (size_t length; *text; text += length ? length : 1) {
        unsigned char byte = (unsigned char)*text;
        length = byte < 0x80 || styles[style].keeps_other_bytes ? 1
                 : styles[style].keeps_utf8                     ? utf8_length(text)
                                                                : 0;
        if (strchr(styles[style].by_name, byte))
            buffer_format(arena, &xml, "%s", xml_entity(byte));
        else if (!length || strchr(styles[style].by_number, byte))
            buffer_format(arena, &xml, "&#%d;", byte);
        else if (byte < ' ' && !strchr(styles[style].kept_controls, byte))
            buffer_format(arena, &xml, "&#%d;", styles[style].control_base + byte);
        else
            buffer_add(arena, &xml, text, length);
    }
    return buffer_text(&xml);
}

size_t xml_read_reference(const char *xml, unsigned char *byte)
{
    if (*xml != '&')
        return 0;
    FOR_EACH_ROW (entity, entities) {
        *byte = (unsigned char)special_characters[entity - entities];
        if (starts_with(xml, *entity))
            return strlen(*entity);
    }
    if (xml[1] != '#' || !isdigit((unsigned char)xml[2]))
        return 0;
    char *end;
    unsigned long code = strtoul(xml + 2, &end, 10);
    code -= code >= XML_BYTE_PLANE ? XML_BYTE_PLANE : 0;
    *byte = (unsigned char)code;
    return *end == ';' && code == *byte ? (size_t)(end + 1 - xml) : 0;
}

const char *xml_unescape(Arena *arena, const char *xml)
{
    Buffer text = {0};
    while (*xml) {
        unsigned char byte;
        size_t length = xml_read_reference(xml, &byte);
        bool is_reference = length && byte; /* A NUL byte would end the text. */
        buffer_add(arena, &text, is_reference ? (const char *)&byte : xml, 1);
        xml += is_reference ? length : 1;
    }
    return buffer_text(&text);
}

const char *as_markup(Arena *arena, const char *text)
{
    return xml_escape(arena, printable(arena, text), XML_FOR_REPORT);
}

const char *safe_file_name(Arena *arena, const char *text, size_t length)
{
    char *safe = text_slice(arena, text, strnlen(text, length));
    for (char *at = safe; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == safe || !strchr(".-", *at)))
            *at = '_';
    return *safe ? safe : "_";
}
