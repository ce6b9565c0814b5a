#include "xml/repair.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Elements that the client saves unescaped, so that a '<' in them is not markup. */
static const char free_text[] = "|command_line|cmdline|project_name|user_name|team_name|"
                                "user_friendly_name|scheduler_url|";

enum { LONGEST_NAME = 64 };

typedef struct {
    const char *at, *end;
    const char *verbatim;
    XmlSink *sink;
    void *context;
    char pending[16384];
    size_t pending_count;
} Repair;

static void flush(Repair *repair)
{
    repair->sink(repair->context, repair->pending, repair->pending_count);
    repair->pending_count = 0;
}

static void put(Repair *repair, char byte)
{
    if (repair->pending_count == sizeof repair->pending)
        flush(repair);
    repair->pending[repair->pending_count++] = byte;
}

static void put_text(Repair *repair, const char *text)
{
    while (*text)
        put(repair, *text++);
}

static void put_reference(Repair *repair, unsigned byte)
{
    char reference[16];
    snprintf(reference, sizeof reference, "&#%u;", byte < ' ' ? XML_BYTE_PLANE + byte : byte);
    put_text(repair, reference);
}

/* Copies one byte as part of a value. CRLF is a line end, not two bytes of the value. */
static void copy_literal(Repair *repair)
{
    unsigned char byte = (unsigned char)*repair->at++;
    if (byte == '\r' && *repair->at == '\n')
        return;
    if (byte == '<' || byte == '>' || byte == '&' || byte >= 0x7F ||
        (byte < ' ' && byte != '\n' && byte != '\t'))
        put_reference(repair, byte);
    else
        put(repair, (char)byte);
}

static void copy_literally_until(Repair *repair, const char *stop)
{
    while (repair->at < stop)
        copy_literal(repair);
}

static bool copy_numeric_reference(Repair *repair)
{
    if (!starts_with(repair->at, "&#") || !isdigit((unsigned char)repair->at[2]))
        return false;
    char *end;
    unsigned long code = strtoul(repair->at + 2, &end, 10);
    if (code >= XML_BYTE_PLANE)
        code -= XML_BYTE_PLANE;
    if (*end != ';' || code > 255)
        return false;
    put_reference(repair, (unsigned)code);
    repair->at = end + 1;
    return true;
}

static void copy_character(Repair *repair)
{
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    if (*repair->at == '&') {
        FOR_EACH_ROW (entity, entities) {
            if (starts_with(repair->at, *entity)) {
                put_text(repair, *entity);
                repair->at += strlen(*entity);
                return;
            }
        }
        if (copy_numeric_reference(repair))
            return;
    }
    copy_literal(repair);
}

static const char *find(const char *from, const char *limit, const char *needle)
{
    return memmem(from, (size_t)(limit - from), needle, strlen(needle));
}

/* Without its closing mark a construct runs to `limit`, and the parser reports what stays open. */
static bool take_construct(Repair *repair, const char *open, const char *close, bool keep,
                           const char *limit)
{
    if (!starts_with(repair->at, open) || limit - repair->at < (ptrdiff_t)strlen(open))
        return false;
    repair->at += strlen(open);
    const char *found = find(repair->at, limit, close), *stop = found ? found : limit;
    if (keep)
        copy_literally_until(repair, stop);
    for (; repair->at < stop; repair->at++)
        if (*repair->at == '\n')
            put(repair, '\n');
    repair->at += found ? strlen(close) : 0;
    return true;
}

static bool take_cdata_or_comment(Repair *repair, const char *limit)
{
    return *repair->at == '<' && (take_construct(repair, "<![CDATA[", "]]>", true, limit) ||
                                  take_construct(repair, "<!--", "-->", false, limit));
}

static bool is_listed(const char *list, const char *name, size_t length)
{
    for (const char *bar = list; bar && bar[0] && bar[1]; bar = strchr(bar + 1, '|'))
        if (strncmp(bar + 1, name, length) == 0 && bar[1 + length] == '|')
            return true;
    return false;
}

static void copy_special_content(Repair *repair, const char *name, size_t length)
{
    bool verbatim = is_listed(repair->verbatim, name, length);
    if (!verbatim && !is_listed(free_text, name, length))
        return;
    char closing[LONGEST_NAME + 4];
    snprintf(closing, sizeof closing, "</%.*s>", (int)length, name);
    const char *found = find(repair->at, repair->end, closing);
    const char *stop = found ? found : repair->end;
    if (verbatim)
        copy_literally_until(repair, stop);
    while (repair->at < stop)
        if (!take_cdata_or_comment(repair, stop))
            copy_character(repair);
}

static bool copy_tag(Repair *repair)
{
    bool closing = repair->at[1] == '/';
    const char *name = repair->at + 1 + closing;
    if (!isalpha((unsigned char)*name) && *name != '_')
        return false;
    const char *end = name + strcspn(name, "<>");
    size_t name_length = strcspn(name, " \t\r\n/<>");
    if (*end != '>' || name_length > LONGEST_NAME)
        return false;

    put(repair, *repair->at++);
    while (repair->at < end) {
        if (*repair->at == '\r')
            repair->at++;
        else
            copy_character(repair);
    }
    put(repair, *repair->at++);
    if (!closing && end[-1] != '/')
        copy_special_content(repair, name, name_length);
    return true;
}

static bool take_markup(Repair *repair)
{
    /* Dropping a DOCTYPE here is what keeps the parser away from DTDs and external entities. */
    return take_cdata_or_comment(repair, repair->end) ||
           take_construct(repair, "<?", "?>", false, repair->end) ||
           take_construct(repair, "<!DOCTYPE", ">", false, repair->end) || copy_tag(repair);
}

void xml_repair(const char *input, size_t length, const char *verbatim, XmlSink *sink,
                void *context)
{
    Repair repair = {
        .at = input, .end = input + length, .verbatim = verbatim, .sink = sink, .context = context};
    while (repair.at < repair.end) {
        if (repair.at[0] == '\r' && repair.at[1] != '\n') { /* an old Mac's line end */
            put(&repair, '\n');
            repair.at++;
        } else if (*repair.at != '<' || !take_markup(&repair)) {
            copy_character(&repair);
        }
    }
    flush(&repair);
}

void xml_restore_bytes(Arena *arena, Buffer *value, const unsigned char *utf8, size_t length)
{
    for (size_t i = 0; i < length;) {
        size_t ascii = 0;
        while (i + ascii < length && utf8[i + ascii] < 0x80)
            ascii++;
        buffer_add(arena, value, (const char *)utf8 + i, ascii);
        i += ascii;
        if (i == length)
            break;
        /* Both planes keep the byte in the low bits of the character's last two code units. */
        i += utf8[i] < 0xE0 ? 2 : 3;
        if (i > length)
            break;
        char byte = (char)((utf8[i - 2] & 3) << 6 | (utf8[i - 1] & 0x3F));
        buffer_add(arena, value, byte ? &byte : " ", 1);
    }
}
