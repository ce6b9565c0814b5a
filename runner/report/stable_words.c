#include "report/stable_words.h"

#include "base/path.h"

#include <ctype.h>
#include <string.h>

enum { TEMPORARY_NAME_LENGTH = 6, LONGEST_DECIMAL_CODE = 4, LONGEST_HEX_CODE = 10 };

static const char digits[] = "0123456789";
static const char file_endings[] = "so|dll|exe";
/* Each of these is part of a version if a number follows it, as in 24.1.0-rc2. */
static const char version_words[] = "v|r|g|rc|git|svn|alpha|beta|pre|dev|bpo|deb|ubuntu|el|fc";
static const char date_words[] =
    "mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|am|pm";
static const char words_before_code[] = "error|err|errno|code|status|signal|returned|failed";

/* Bytes beyond ASCII count as letters, so that lines in other scripts can be told apart. */
static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || (unsigned char)byte > 127;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_word_byte(text[length]))
        length++;
    return length;
}

/* mkstemp ends a name with six random letters and digits. */
static bool looks_random(const char *word)
{
    return strlen(word) == TEMPORARY_NAME_LENGTH && !starts_with(word, "lib") &&
           matches_any("*[[:lower:]]*", word) && matches_any("?*[[:upper:]]*", word);
}

/* Returns the word in lower case and without a number at its end, or NULL if it is a number, an
 * address, a hash or a part of a version. */
static const char *stable_word(Arena *arena, const char *word)
{
    size_t letters = strcspn(word, digits);
    const char *stem = text_lower(arena, text_slice(arena, word, letters));
    bool is_hexadecimal = !word[strspn(word, "0123456789abcdefABCDEF")];
    if (!word[letters])
        return is_hexadecimal && letters > TEMPORARY_NAME_LENGTH ? NULL : stem;
    if (!letters || is_hexadecimal || matches_any(version_words, stem))
        return NULL;
    const char *rest = word + letters + strspn(word + letters, digits);
    return text_format(arena, "%s%s", stem, text_lower(arena, rest));
}

Words stable_words_of_file_name(Arena *arena, const char *path)
{
    Words words = {0};
    for (const char *at = path_name(text_replace(arena, path, "\\", "/")); *at;) {
        size_t length = word_length(at);
        const char *whole = text_slice(arena, at, length), *word = stable_word(arena, whole);
        /* All that follows ".so" is a version. */
        if (word && words.count && matches_any(file_endings, word) && at[-1] == '.')
            break;
        if (!is_empty(word) && !looks_random(whole))
            words_add(arena, &words, word);
        at += length ? length : 1;
    }
    return words;
}

/* A time, a date or a version goes on after its first number, and so is no code. */
static bool is_code(const char *field, const char *previous)
{
    bool is_negative = *field == '-';
    const char *number = field + is_negative;
    size_t length = word_length(number);
    bool is_short = starts_with(number, "0x")
                        ? length <= LONGEST_HEX_CODE
                        : length == strspn(number, digits) && length <= LONGEST_DECIMAL_CODE;
    return length && is_short && !strpbrk(number + length, digits) &&
           (matches_any(words_before_code, previous) ||
            (is_negative && text_equal(previous, "with")));
}

Words stable_words_of_line(Arena *arena, const char *line)
{
    Words words = {0};
    const char *previous = "";
    FOR_EACH (field, text_split(arena, line, " \t=,;()\"'`<>")) {
        Words more = stable_words_of_file_name(arena, *field);
        if (is_code(*field, previous))
            words_add(arena, &words, text_slice(arena, *field, 1 + word_length(*field + 1)));
        FOR_EACH (word, more)
            if (!matches_any(date_words, *word))
                words_add(arena, &words, *word);
        /* After a level such as [ERROR] comes a process or a time, and not a code. */
        previous = more.count && !ends_with(*field, "]") ? more.items[more.count - 1] : "";
    }
    return words;
}
