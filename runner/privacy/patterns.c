#include "privacy/patterns.h"

#include "base/decode.h"
#include "base/escape.h"

#include <ctype.h>
#include <unicode/ustring.h>
#include <unistd.h>

/* Installers give hosts these names. They identify nobody, and are part of many a version. */
#define DEFAULT_HOST_NAMES "debian|ubuntu|fedora|archlinux|manjaro|gentoo|nixos|linux|raspberrypi"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

enum { BUCKET_BYTES = sizeof(uint32_t) << BUCKET_BITS };
/* From this length on, a text is not found by chance even in gigabytes of data. */
enum { UNMISTAKABLE_LENGTH = 8 };

static Buffer utf16_bytes(Arena *arena, const char *text, Encoding encoding)
{
    const char16_t *native = as_utf16(arena, text);
    Buffer wide = {.items = (char *)native, .count = (size_t)u_strlen(native) * sizeof *native};
    if ((encoding == UTF_16_BIG) != U_IS_BIG_ENDIAN)
        swab(native, wide.items = arena_alloc(arena, wide.count), (ssize_t)wide.count);
    return wide;
}

/* Returns "" if Latin-1 lacks one of the characters, or spells them as UTF-8 does. */
static const char *as_latin1(Arena *arena, const char *utf8)
{
    Buffer text = {.items = text_copy(arena, utf8), .count = strlen(utf8)};
    return is_plain_ascii(utf8) || convert_encoding(arena, &text, "UTF-8", "ISO-8859-1") != 0
               ? ""
               : text.items;
}

static bool has_pattern(const Privacy *privacy, const Pattern *wanted)
{
    if (!privacy->patterns.count)
        return false;
    for (uint32_t number = privacy->buckets[bucket_of(wanted->bytes)]; number;) {
        const Pattern *known = &privacy->patterns.items[number - 1];
        if (known->size == wanted->size && known->kind == wanted->kind &&
            known->label == wanted->label && memcmp(known->bytes, wanted->bytes, known->size) == 0)
            return true;
        number = known->next;
    }
    return false;
}

static void add_pattern(Arena *arena, Privacy *privacy, Pattern pattern)
{
    if (pattern.size < PATTERN_START_BYTES)
        return;
    uint32_t *bucket = &privacy->buckets[bucket_of(pattern.bytes)];
    pattern.next = *bucket;
    *LIST_ADD(arena, &privacy->patterns) = pattern;
    *bucket = (uint32_t)privacy->patterns.count;
}

/* Returns false if the text is too short to search for, or was added before. */
static bool add_in_each_encoding(Arena *arena, Privacy *privacy, Pattern pattern, const char *text)
{
    pattern.bytes = text;
    pattern.size = strlen(text);
    if (pattern.size < PATTERN_START_BYTES || has_pattern(privacy, &pattern))
        return false;
    pattern.bytes = text_copy(arena, text);
    add_pattern(arena, privacy, pattern);
    for (pattern.encoding = UTF_16_LITTLE; pattern.encoding <= UTF_16_BIG; pattern.encoding++) {
        Buffer wide = utf16_bytes(arena, text, pattern.encoding);
        pattern.bytes = wide.items;
        pattern.size = wide.count;
        add_pattern(arena, privacy, pattern);
    }
    return true;
}

Privacy privacy_new(Arena *arena)
{
    Privacy privacy = {.buckets = arena_alloc(arena, BUCKET_BYTES)};
    for (const Label *label = labels; label->texts; label++) {
        bool is_lower_case = text_equal(label->texts, text_lower(arena, label->texts));
        Pattern pattern = {.in_any_case = is_lower_case, .kind = label->kind, .label = label};
        FOR_EACH (text, text_split(arena, label->texts, "|"))
            add_in_each_encoding(arena, &privacy, pattern, *text);
    }
    return privacy;
}

Privacy privacy_copy(Arena *arena, const Privacy *privacy)
{
    Privacy copy = *privacy;
    copy.buckets = arena_copy(arena, privacy->buckets, BUCKET_BYTES);
    /* The first addition then copies the list and leaves the original. */
    copy.patterns.capacity = 0;
    return copy;
}

static const char *as_in_url(Arena *arena, const char *text)
{
    Buffer encoded = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        buffer_format(arena, &encoded, isalnum(*at) || strchr("-._~", *at) ? "%c" : "%%%02X", *at);
    return buffer_text(&encoded);
}

static void add_spellings(Arena *arena, Privacy *privacy, Pattern pattern, const char *value)
{
    SCOPED_ARENA(scratch);
    if (!add_in_each_encoding(arena, privacy, pattern, value))
        return;
    privacy->values++;
    for (const char *at = value; *at; at++)
        privacy->fingerprint = (privacy->fingerprint ^ (unsigned char)*at) * 0x100000001B3U + 1;
    const char *plain = xml_unescape(&scratch, value), *utf8 = as_utf8(&scratch, plain);
    char *upper_case = text_copy(&scratch, plain);
    for (char *at = upper_case; !pattern.in_any_case && *at; at++)
        *at = (char)toupper((unsigned char)*at);
    const char *const spellings[] = {plain,
                                     utf8,
                                     as_latin1(&scratch, utf8),
                                     upper_case,
                                     as_in_url(&scratch, plain),
                                     xml_escape(&scratch, plain, XML_AS_CLIENT_NAME)};
    FOR_EACH_ROW (spelling, spellings)
        add_in_each_encoding(arena, privacy, pattern, *spelling);
}

static bool is_number(const char *text)
{
    return !text[strspn(text, "0123456789.")] && strchr(text, '.') == strrchr(text, '.');
}

void privacy_add_secret(Arena *arena, Privacy *privacy, const char *value)
{
    size_t length = strlen(value);
    if (!value[strspn(value, "0")] || (is_number(value) && length < UNMISTAKABLE_LENGTH))
        return;
    bool is_letters = isalpha((unsigned char)*value) && !value[1 + strspn(value + 1, LOWER_CASE)];
    bool is_word = is_number(value) ? length < 2 * (size_t)UNMISTAKABLE_LENGTH
                                    : is_letters && length <= UNMISTAKABLE_LENGTH;
    Pattern pattern = {.placement = is_word || is_letters          ? STANDING_ALONE
                                    : length < UNMISTAKABLE_LENGTH ? AS_WHOLE_WORD
                                                                   : ANYWHERE,
                       .in_any_case = !is_word && length >= UNMISTAKABLE_LENGTH,
                       .kind = is_word ? PRIVATE_WORD_SECRET : PRIVATE_SECRET,
                       .replacement = STAND_IN_KEY};
    add_spellings(arena, privacy, pattern, value);
    /* A weak account key is the user's public id, an underscore and the secret part. That part may
     * also turn up alone. */
    const char *hash = value + strspn(value, "0123456789");
    if (hash > value && *hash == '_' && strlen(hash + 1) == strlen(STAND_IN_KEY))
        privacy_add_secret(arena, privacy, hash + 1);
}

/* A short number turns up all over a result with other meanings. Only one with as many digits as a
 * credit total can identify the volunteer. */
static bool is_rare_number(const char *number)
{
    size_t digits = strlen(number);
    while (digits && strchr("0.", number[digits - 1]))
        digits--;
    return strlen(number) >= 12 && digits >= UNMISTAKABLE_LENGTH;
}

void privacy_add_name(Arena *arena, Privacy *privacy, const char *value, const char *replacement)
{
    if ((is_number(value) && !is_rare_number(value)) || text_equal(value, replacement) ||
        matches_any("127.*|localhost|localhost.*|/root|host|" ANONYMOUS_HOST "|" DEFAULT_HOST_NAMES,
                    value))
        return;
    size_t length = strlen(value);
    Pattern pattern = {.placement = length < strlen(STAND_IN_KEY) ? AS_WHOLE_WORD : ANYWHERE,
                       .in_any_case = length >= UNMISTAKABLE_LENGTH,
                       .kind = PRIVATE_NAME,
                       .replacement = replacement};
    add_spellings(arena, privacy, pattern, value);
    SCOPED_ARENA(scratch);
    if (text_equal(replacement, ANONYMOUS_HOST) && strchr(value, '.'))
        privacy_add_name(arena, privacy, text_slice(&scratch, value, strcspn(value, ".")),
                         replacement);
    if (matches_any("??:??:??:??:??:??", value))
        privacy_add_name(arena, privacy, text_replace(&scratch, value, ":", "-"), replacement);
}
