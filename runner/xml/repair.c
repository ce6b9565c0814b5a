#include "xml/repair.h"

#include "base/escape.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unicode/utf8.h>

/* The client saves these elements unescaped, so a '<' in them is not markup. */
static const char unescaped_elements[] = "|command_line|cmdline|project_name|user_name|team_name|"
                                         "user_friendly_name|scheduler_url|";

/* These elements are dropped to save time and memory. They make up a quarter of a state file, and
 * only a client that talks to servers needs them. */
static const char unneeded_elements[] =
    "|status|download_url|upload_url|xml_signature|file_signature|"
    "received_time|exit_status|final_cpu_time|final_elapsed_time|";

enum { LONGEST_NAME = 64 };

typedef struct {
    const char *at, *end;
    const char *verbatim;
    XmlSink *sink;
    void *context;
    bool is_stopped, has_root, is_state_file;
    char pending[16384];
    size_t pending_count;
    bool plain[256]; /* This holds the result of `is_plain` for each byte. */
    /* For each first letter, this has a bit for the length of each listed name. It rules most tags
     * out without a search of the lists. */
    uint64_t special_lengths[256];
} Repair;

static void flush(Repair *repair)
{
    repair->is_stopped |= !repair->sink(repair->context, repair->pending, repair->pending_count);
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

/* Writes the character that stands for `byte`. */
static void put_escaped(Repair *repair, unsigned char byte)
{
    const char *entity = xml_entity(byte);
    uint8_t utf8[U8_MAX_LENGTH + 1] = "";
    size_t length = 0;
    U8_APPEND_UNSAFE(utf8, length, byte < ' ' ? XML_BYTE_PLANE + byte : byte);
    put_text(repair, entity ? entity : (char *)utf8);
}

static bool is_plain(unsigned char byte)
{
    return byte >= ' ' ? byte < 0x7F && byte != '<' && byte != '>' && byte != '&'
                       : byte == '\n' || byte == '\t';
}

/* Copies bytes for as long as they need no change, and returns false if there was none. Nearly all
 * of a file passes through here, so it must be fast. */
static bool copy_plain_run(Repair *repair, const char *stop)
{
    if (repair->pending_count == sizeof repair->pending)
        flush(repair);
    const char *from = repair->at;
    char *to = repair->pending + repair->pending_count;
    size_t room = sizeof repair->pending - repair->pending_count, left = (size_t)(stop - from);
    size_t most = left < room ? left : room, length = 0;
    for (; length < most && repair->plain[(unsigned char)from[length]]; length++)
        to[length] = from[length];
    repair->at += length;
    repair->pending_count += length;
    return length;
}

/* Copies one byte as part of a value. The CR of a CRLF is dropped, as in any line end. */
static void copy_literal(Repair *repair)
{
    unsigned char byte = (unsigned char)*repair->at++;
    if (byte == '\r' && *repair->at == '\n')
        return;
    /* A '>' is escaped only after ']', since XML forbids only "]]>" and an entity is slow to
     * parse. */
    bool needs_no_entity =
        byte == '>' && repair->pending_count && repair->pending[repair->pending_count - 1] != ']';
    if (is_plain(byte) || needs_no_entity)
        put(repair, (char)byte);
    else
        put_escaped(repair, byte);
}

static void copy_literally_until(Repair *repair, const char *stop)
{
    while (repair->at < stop)
        if (!copy_plain_run(repair, stop))
            copy_literal(repair);
}

static void copy_character(Repair *repair)
{
    unsigned char byte;
    size_t length = xml_read_reference(repair->at, &byte);
    repair->at += length;
    if (length)
        put_escaped(repair, byte);
    else
        copy_literal(repair);
}

static const char *find(const char *from, const char *limit, const char *needle)
{
    return memmem(from, (size_t)(limit - from), needle, strlen(needle));
}

/* Handles a comment, a CDATA section or the like, whose content is kept only if `keep` is set. If
 * its closing mark is missing it runs to `limit`, and the parser reports what stays open. */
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
        if (bar[1] == *name && strncmp(bar + 1, name, length) == 0 && bar[1 + length] == '|')
            return true;
    return false;
}

static void note_lengths(Repair *repair, const char *list)
{
    for (const char *bar = list; bar && bar[0] && bar[1]; bar = strchr(bar + 1, '|'))
        repair->special_lengths[(unsigned char)bar[1]] |= 1ULL << strcspn(bar + 1, "|") % 64;
}

/* Detects an element that has lost its closing tag. It would otherwise take in every task up to the
 * closing tag of the next such element. */
static bool runs_into_next_record(const char *from, const char *stop, const char *name,
                                  size_t length)
{
    const char *record_end = find(from, stop, *name == 's' ? "</result>" : "</workunit>");
    if (!record_end)
        return false;
    char opening[LONGEST_NAME + 4];
    snprintf(opening, sizeof opening, "<%.*s>", (int)length, name);
    return find(record_end, stop, opening);
}

static bool may_be_listed(const Repair *repair, const char *name, size_t length)
{
    return repair->special_lengths[(unsigned char)*name] >> length % 64 & 1;
}

/* Drops an element that no replay needs. One that holds more than plain text is kept, so that the
 * parser can report any damage in it. */
static bool skip_unneeded(Repair *repair, const char *name, size_t length)
{
    if (!repair->is_state_file || name[length] != '>' ||
        !is_listed(unneeded_elements, name, length))
        return false;
    const char *close = strchr(name, '<');
    if (!close || close[1] != '/' || strncmp(close + 2, name, length + 1) != 0)
        return false;
    for (const char *at = name; (at = memchr(at, '\n', (size_t)(close - at))); at++)
        put(repair, '\n');
    repair->at = close + length + strlen("</>");
    return true;
}

static void copy_special_content(Repair *repair, const char *name, size_t length)
{
    bool verbatim = is_listed(repair->verbatim, name, length);
    if (!verbatim && !is_listed(unescaped_elements, name, length))
        return;
    char closing[LONGEST_NAME + 4];
    snprintf(closing, sizeof closing, "</%.*s>", (int)length, name);
    const char *found = find(repair->at, repair->end, closing);
    const char *stop = found ? found : repair->end;
    if (is_listed("|command_line|stderr_out|", name, length) &&
        runs_into_next_record(repair->at, stop, name, length)) {
        /* The parser stops at this tag, and names the element that is still open. */
        put_text(repair, *name == 's' ? "</result>" : "</workunit>");
        repair->at = repair->end;
        return;
    }
    if (verbatim)
        copy_literally_until(repair, stop);
    while (repair->at < stop)
        if (!copy_plain_run(repair, stop) && !take_cdata_or_comment(repair, stop))
            copy_character(repair);
}

static bool copy_tag(Repair *repair)
{
    bool closing = repair->at[1] == '/';
    const char *name = repair->at + 1 + closing;
    if (!isalpha((unsigned char)*name) && *name != '_')
        return false;
    const char *end = name;
    while ((unsigned char)*end > '>' || (*end != '>' && !strchr(" \t\r\n/<", *end)))
        end++;
    size_t name_length = (size_t)(end - name);
    if (*end != '>')
        end += strcspn(end, "<>");
    if (*end != '>' || name_length > LONGEST_NAME)
        return false;
    if (!repair->has_root)
        repair->is_state_file = starts_with(name, "client_state>");
    repair->has_root = true;
    bool is_special = !closing && end[-1] != '/' && may_be_listed(repair, name, name_length);
    if (is_special && skip_unneeded(repair, name, name_length))
        return true;

    put(repair, *repair->at++);
    while (repair->at < end) {
        if (*repair->at == '\r')
            repair->at++;
        else if (!copy_plain_run(repair, end))
            copy_character(repair);
    }
    put(repair, *repair->at++);
    if (is_special)
        copy_special_content(repair, name, name_length);
    return true;
}

static bool take_markup(Repair *repair)
{
    if (repair->at[1] != '!' && repair->at[1] != '?')
        return copy_tag(repair);
    /* Dropping a DOCTYPE here is what keeps the parser away from DTDs and external entities. */
    return take_cdata_or_comment(repair, repair->end) ||
           take_construct(repair, "<?", "?>", false, repair->end) ||
           take_construct(repair, "<!DOCTYPE", ">", false, repair->end);
}

void xml_repair(const char *input, size_t length, const char *verbatim, XmlSink *sink,
                void *context)
{
    Repair repair = {
        .at = input, .end = input + length, .verbatim = verbatim, .sink = sink, .context = context};
    for (size_t byte = 0; byte < COUNT_OF(repair.plain); byte++)
        repair.plain[byte] = is_plain((unsigned char)byte);
    note_lengths(&repair, verbatim);
    note_lengths(&repair, unescaped_elements);
    note_lengths(&repair, unneeded_elements);
    while (repair.at < repair.end && !repair.is_stopped) {
        if (copy_plain_run(&repair, repair.end))
            continue;
        if (repair.at[0] == '\r' && repair.at[1] != '\n') { /* Classic Mac OS ends lines so. */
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
    /* Adding the UTF-8 makes enough room for the bytes, which then overwrite it. The ASCII at its
     * start, which is usually all of it, needs no change. */
    size_t i = 0;
    while (i < length && U8_IS_SINGLE(utf8[i]))
        i++;
    size_t count = value->count + i;
    buffer_add(arena, value, (const char *)utf8, length);
    char *bytes = value->items;
    while (i < length) {
        UChar32 character;
        U8_NEXT_UNSAFE(utf8, i, character);
        bytes[count++] = (char)(character == XML_BYTE_PLANE ? ' ' : character & 0xFF);
    }
    bytes[value->count = count] = '\0';
}
