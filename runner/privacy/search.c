#include "privacy/search.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_VALUE = 4096 };
/* Each known value makes every later search slower, and each URL of a state file may have a token.
 * So learning stops at a limit, which is highest for the kind that matters most. */
enum { MOST_FOR_TOKENS = 500, MOST_FOR_NAMES = 1000, MOST_FOR_SECRETS = 2000 };
/* A shorter value in a URL is replaced there, but elsewhere it is probably something else. */
enum { SHORTEST_LEARNT_TOKEN = 7 };

typedef struct {
    Arena *arena;
    MappedFile data;
    bool is_binary;
    Matches matches;
} Search;

static size_t width_of(Encoding encoding)
{
    return encoding == ONE_BYTE ? 1 : 2;
}

/* Returns NUL for an offset outside the data, including one that has wrapped below zero. Any
 * character past Latin-1 is returned as 0xFF. */
static unsigned char character_at(MappedFile data, size_t at, Encoding encoding)
{
    if (at >= data.size || data.size - at < width_of(encoding))
        return 0;
    const unsigned char *bytes = (const unsigned char *)data.bytes + at;
    if (encoding == ONE_BYTE)
        return *bytes;
    return bytes[encoding == UTF_16_LITTLE] ? 0xFF : bytes[encoding == UTF_16_BIG];
}

static bool is_at(MappedFile data, size_t at, const Pattern *pattern)
{
    if (pattern->size > data.size - at)
        return false;
    const unsigned char *found = (const unsigned char *)data.bytes + at,
                        *wanted = (const unsigned char *)pattern->bytes;
    for (size_t i = 0; i < pattern->size; i++)
        if (found[i] != wanted[i] &&
            !(pattern->in_any_case && tolower(found[i]) == tolower(wanted[i])))
            return false;
    return true;
}

/* Tells whether a match is only part of a longer word. `edge` is the match's first or last
 * character, `next` is its neighbour outside the match, and `beyond` is the one after that. */
static bool word_continues(Placement placement, int edge, int next, int beyond)
{
    if (isalnum(edge) && isalnum(next))
        return true;
    return placement == STANDING_ALONE && next &&
           (strchr("_-/", next) || (next == '.' && isalnum(beyond)));
}

/* A short pattern turns up in binary data by chance, but seldom with text on both sides of it. */
static bool may_be_chance(MappedFile data, size_t start, const Pattern *pattern)
{
    const int neighbours[] = {character_at(data, start - 1, ONE_BYTE),
                              character_at(data, start + pattern->size, ONE_BYTE)};
    FOR_EACH_ROW (next, neighbours)
        if (pattern->size < SHORTEST_RARE_BYTES && *next && !isprint(*next) && !isspace(*next))
            return true;
    return false;
}

static bool has_required_boundaries(MappedFile data, size_t start, const Pattern *pattern)
{
    Encoding encoding = pattern->encoding;
    size_t width = width_of(encoding), end = start + pattern->size;
    return pattern->placement == ANYWHERE ||
           !(word_continues(pattern->placement, character_at(data, start, encoding),
                            character_at(data, start - width, encoding),
                            character_at(data, start - 2 * width, encoding)) ||
             word_continues(pattern->placement, character_at(data, end - width, encoding),
                            character_at(data, end, encoding),
                            character_at(data, end + width, encoding)));
}

/* ASCII in UTF-16 reads the same in the other byte order, one byte further on. Where both fit, the
 * one at the even offset is taken for the true one. */
static bool has_wrong_byte_order(MappedFile data, size_t at, const Pattern *pattern)
{
    size_t neighbour = pattern->encoding == UTF_16_LITTLE ? at - 1 : at + pattern->size;
    return pattern->encoding != ONE_BYTE && at % 2 && neighbour < data.size &&
           !data.bytes[neighbour];
}

static void read_label(Search *search, size_t at, const Pattern *pattern)
{
    SCOPED_ARENA(scratch);
    Encoding encoding = pattern->encoding;
    size_t width = width_of(encoding), from = at + pattern->size, length = 0;
    char after[LONGEST_VALUE + 1];
    /* A value may stand on a line of its own, with its closing tag on the next. */
    for (int lines = 0; length < LONGEST_VALUE && lines < 3; lines += after[length++] == '\n') {
        after[length] = (char)character_at(search->data, from + length * width, encoding);
        if (!after[length])
            break;
    }
    after[length] = '\0';
    LabelledValues values = values_after_label(
        &scratch, pattern->label, (char)character_at(search->data, at - width, encoding), after);
    FOR_EACH (value, values)
        *LIST_ADD(search->arena, &search->matches) =
            (Match){.start = from + value->start * width,
                    .end = from + (value->start + value->length) * width,
                    .encoding = encoding,
                    .kind = pattern->kind,
                    .replacement = value->replacement,
                    .value = value->is_private_anywhere
                                 ? text_slice(search->arena, after + value->start, value->length)
                                 : NULL};
}

static void try_pattern(Search *search, size_t at, const Pattern *pattern)
{
    if (!is_at(search->data, at, pattern))
        return;
    if (pattern->label && !has_wrong_byte_order(search->data, at, pattern))
        read_label(search, at, pattern);
    if (!pattern->label && has_required_boundaries(search->data, at, pattern) &&
        !(search->is_binary && may_be_chance(search->data, at, pattern)))
        *LIST_ADD(search->arena, &search->matches) = (Match){
            at, at + pattern->size, pattern->encoding, pattern->kind, pattern->replacement, NULL};
}

static bool is_covered(Matches matches, size_t start)
{
    FOR_EACH (match, matches)
        if (match->start <= start && start < match->end)
            return true;
    return false;
}

/* Finds 32 hexadecimal digits that no other match explains. One find is enough, since it only leads
 * to a warning. */
static void find_key_shape(Search *search)
{
    const size_t key_length = strlen(STAND_IN_KEY);
    size_t digits = 0, letters = 0, tries = 0;
    for (size_t at = 0; at <= search->data.size && tries < 100; at++) {
        int character = character_at(search->data, at, ONE_BYTE);
        if (isxdigit(character)) {
            *(isdigit(character) ? &digits : &letters) += 1;
            continue;
        }
        bool fits = digits && letters && digits + letters == key_length;
        if (fits && !is_covered(search->matches, at - key_length)) {
            *LIST_ADD(search->arena, &search->matches) =
                (Match){at - key_length, at, ONE_BYTE, PRIVATE_KEY_SHAPE, STAND_IN_KEY, NULL};
            return;
        }
        tries += fits;
        digits = letters = 0;
    }
}

static int compare_positions(const void *a, const void *b)
{
    const Match *left = a, *right = b;
    return left->start != right->start ? (left->start > right->start ? 1 : -1)
                                       : (left->end < right->end) - (left->end > right->end);
}

Matches find_private_text(Arena *arena, const Privacy *privacy, unsigned kinds, MappedFile data)
{
    Search search = {
        .arena = arena, .data = data, .is_binary = data.size && memchr(data.bytes, 0, data.size)};
    for (size_t at = 0; at + PATTERN_START_BYTES <= data.size; at++) {
        for (uint32_t number = privacy->buckets[bucket_of(data.bytes + at)]; number;) {
            const Pattern *pattern = &privacy->patterns.items[number - 1];
            if (pattern->kind & kinds)
                try_pattern(&search, at, pattern);
            number = pattern->next;
        }
    }
    if (kinds & PRIVATE_KEY_SHAPE)
        find_key_shape(&search);
    LIST_SORT(search.matches, compare_positions);
    return search.matches;
}

void privacy_learn(Arena *arena, Privacy *privacy, const Match *match)
{
    bool is_token = match->kind == PRIVATE_LIKELY_SECRET;
    size_t most = is_token                        ? MOST_FOR_TOKENS
                  : match->kind == PRIVATE_SECRET ? MOST_FOR_SECRETS
                                                  : MOST_FOR_NAMES;
    if (!match->value || privacy->values >= most ||
        (is_token && strlen(match->value) < SHORTEST_LEARNT_TOKEN))
        return;
    if (match->kind & ALL_SECRETS)
        privacy_add_secret(arena, privacy, match->value);
    else
        privacy_add_name(arena, privacy, match->value, match->replacement);
}

void privacy_learn_from(Arena *arena, Privacy *privacy, MappedFile text)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (match, find_private_text(&scratch, privacy, ALL_SECRETS | ALL_NAMES, text))
        privacy_learn(arena, privacy, match);
}
