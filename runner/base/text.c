#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <nettle/base16.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_slice(Arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *text_copy(Arena *arena, const char *text)
{
    return text_slice(arena, text, strlen(text));
}

char *text_vformat(Arena *arena, const char *format, va_list arguments)
{
    char usual[512];
    va_list first_try;
    va_copy(first_try, arguments);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the analyser loses track of the copy. */
    int length = vsnprintf(usual, sizeof usual, format, first_try);
    va_end(first_try);
    if (length < 0)
        out_of_memory();
    if ((size_t)length < sizeof usual)
        return text_copy(arena, usual);
    char *text = arena_alloc(arena, (size_t)length + 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *text_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *text_trim(Arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return text_slice(arena, text, length);
}

char *text_lower(Arena *arena, const char *text)
{
    char *lower = text_copy(arena, text);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

char *text_replace(Arena *arena, const char *text, const char *old, const char *replacement)
{
    Buffer result = {0};
    for (const char *hit; *old && (hit = strstr(text, old)); text = hit + strlen(old)) {
        buffer_add(arena, &result, text, (size_t)(hit - text));
        buffer_add(arena, &result, replacement, strlen(replacement));
    }
    buffer_add(arena, &result, text, strlen(text));
    return result.items;
}

char *text_hex(Arena *arena, const unsigned char *bytes, size_t length)
{
    char *hex = arena_alloc(arena, 2 * length + 1);
    base16_encode_update(hex, length, bytes);
    return hex;
}

char *text_between(Arena *arena, const char *text, const char *open, const char *close)
{
    const char *start = strstr(text, open);
    if (!start)
        return NULL;
    start += strlen(open);
    const char *end = strstr(start, close);
    return end ? text_slice(arena, start, (size_t)(end - start)) : NULL;
}

bool is_empty(const char *text)
{
    return !text || !*text;
}

bool text_equal(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool matches_any(const char *patterns, const char *text)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (pattern, text_split(&scratch, patterns ? patterns : "", "|"))
        if (text && fnmatch(*pattern, text, 0) == 0)
            return true;
    return false;
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

const char *count_text(Arena *arena, unsigned long long count)
{
    return count < 1000
               ? text_format(arena, "%llu", count)
               : text_format(arena, "%s,%03llu", count_text(arena, count / 1000), count % 1000);
}

bool parse_real(const char *text, double *value)
{
    if (!*text || text[strspn(text, "0123456789+-.eE")])
        return false;
    char *end;
    double parsed = strtod(text, &end);
    if (*end || !isfinite(parsed))
        return false;
    *value = parsed;
    return true;
}

bool parse_integer(const char *text, long *value)
{
    char *end;
    errno = 0;
    long parsed = strtol(text, &end, 10);
    if (!*text || isspace((unsigned char)*text) || *end || errno)
        return false;
    *value = parsed;
    return true;
}

void buffer_add(Arena *arena, Buffer *buffer, const char *bytes, size_t length)
{
    if (!buffer->items || buffer->count + length >= buffer->capacity) {
        buffer->capacity = 2 * buffer->count + length + 1;
        char *larger = arena_alloc(arena, buffer->capacity);
        if (buffer->items)
            memcpy(larger, buffer->items, buffer->count);
        buffer->items = larger;
    }
    memcpy(buffer->items + buffer->count, bytes, length);
    buffer->count += length;
    buffer->items[buffer->count] = '\0';
}

void buffer_format(Arena *arena, Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    buffer_add(arena, buffer, text, strlen(text));
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->count ? buffer->items : "";
}

void words_add(Arena *arena, Words *words, const char *word)
{
    *LIST_ADD(arena, words) = word;
}

void words_add_once(Arena *arena, Words *words, const char *word)
{
    if (!words_contain(*words, word))
        words_add(arena, words, word);
}

void words_extend(Arena *arena, Words *words, Words more)
{
    FOR_EACH (word, more)
        words_add(arena, words, *word);
}

Words words_copy(Arena *arena, Words words)
{
    Words copy = {0};
    words_extend(arena, &copy, words);
    return copy;
}

bool words_equal(Words a, Words b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (!text_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

bool words_contain(Words words, const char *word)
{
    FOR_EACH (candidate, words)
        if (text_equal(*candidate, word))
            return true;
    return false;
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void words_sort(Words *words)
{
    LIST_SORT(*words, compare_words);
}

bool sorted_words_contain(Words words, const char *word)
{
    return words.count &&
           bsearch(&word, words.items, words.count, sizeof *words.items, compare_words);
}

Words text_split(Arena *arena, const char *text, const char *separators)
{
    Words parts = {0};
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        words_add(arena, &parts, text_slice(arena, text, length));
        text += length;
    }
    return parts;
}

char *words_join(Arena *arena, Words words, const char *separator)
{
    Buffer joined = {0};
    buffer_add(arena, &joined, "", 0);
    FOR_EACH (word, words)
        buffer_format(arena, &joined, "%s%s", word == words.items ? "" : separator, *word);
    return joined.items;
}

char *text_upper(Arena *arena, const char *text)
{
    char *upper = text_copy(arena, text);
    for (char *at = upper; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return upper;
}

Words words_without_option(Arena *arena, Words words, const char *option)
{
    Words kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        if (text_equal(words.items[i], option))
            i++;
        else
            words_add(arena, &kept, words.items[i]);
    }
    return kept;
}

Words words_with_one_value(Arena *arena, Words words, const char *option, const char *value)
{
    Words kept = words_without_option(arena, words, option);
    words_extend(arena, &kept, WORDS(arena, option, value));
    return kept;
}
