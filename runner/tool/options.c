#include "tool/options.h"

#include <ctype.h>
#include <string.h>

typedef enum { VALUE_UNKNOWN, VALUE_NONE, VALUE_NEEDED } ValueUse;

typedef struct {
    const char *flag;
    ValueUse value;
} LongOption;

bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]);
}

static LongOption long_option(Arena *arena, const ToolSyntax *syntax, const char *flag)
{
    size_t dashes = strspn(flag, "-");
    if (!syntax->names || (dashes != 2 && (dashes != 1 || !syntax->one_dash)))
        return (LongOption){flag, VALUE_UNKNOWN};
    FOR_EACH (entry, text_split(arena, syntax->names, " ")) {
        const char *name = words_join(arena, text_split(arena, *entry, "[]="), "");
        if (starts_with(name, flag + dashes) && strlen(flag + dashes) >= strcspn(*entry, "[="))
            return (LongOption){text_format(arena, "%s%s", syntax->one_dash ? "-" : "--", name),
                                ends_with(*entry, "=") ? VALUE_NEEDED : VALUE_NONE};
    }
    return (LongOption){flag, VALUE_UNKNOWN};
}

bool ends_options(const ToolSyntax *syntax, const char *word)
{
    SCOPED_ARENA(scratch);
    return matches_any(APP_PLACEHOLDER "|--|--args|-args",
                       long_option(&scratch, syntax, word).flag);
}

/* The app is never among these words, so a word after an unknown flag can only be its value. */
static size_t take_value(const ToolSyntax *syntax, ValueUse use, const char *next,
                         ToolOption *option)
{
    if (!next || use == VALUE_NONE || ends_options(syntax, next) ||
        (use == VALUE_UNKNOWN && is_flag(next)))
        return 1;
    option->value = next;
    return 2;
}

/* Gives 0, and adds nothing, if the word has a letter that the tool is not known to take. */
static size_t parse_group(Arena *arena, const ToolSyntax *syntax, const char *const *words,
                          ToolOptions *options)
{
    size_t count_before = options->count;
    for (const char *at = words[0] + 1; *at;) {
        const char *letter = *at == ':' ? NULL : strchr(syntax->letters, *at);
        if (!letter) {
            options->count = count_before;
            return 0;
        }
        size_t colons = strspn(letter + 1, ":");
        /* A repeated letter, as in "-tt", is one option to its user. */
        size_t length = colons == 2 ? strlen(at) : colons ? 1 : strspn(at, (char[]){*at, '\0'});
        ToolOption *option = LIST_ADD(arena, options);
        *option = (ToolOption){.flag = text_format(arena, "-%.*s", (int)length, at)};
        at += length;
        if (colons != 1)
            continue;
        if (!*at)
            return take_value(syntax, VALUE_NEEDED, words[1], option);
        option->value = at + (syntax->equals_after_letter && *at == '=');
        break;
    }
    return 1;
}

size_t parse_option(Arena *arena, const ToolSyntax *syntax, const char *const *words,
                    ToolOptions *options)
{
    const char *word = words[0];
    if (!is_flag(word)) {
        *LIST_ADD(arena, options) = (ToolOption){.flag = word};
        return 1;
    }
    size_t taken = syntax->letters ? parse_group(arena, syntax, words, options) : 0;
    if (taken)
        return taken;
    size_t length = strcspn(word, "=");
    LongOption found = long_option(arena, syntax, text_slice(arena, word, length));
    ToolOption *option = LIST_ADD(arena, options);
    *option = (ToolOption){found.flag, word[length] ? word + length + 1 : NULL, word[length]};
    return option->joined ? 1 : take_value(syntax, found.value, words[1], option);
}
