/* Splits a tool's words into options, by the rules of that tool's own parser. */
#pragma once

#include "base/text.h"

#define APP_PLACEHOLDER "{}"

typedef struct {
    const char *flag;  /* It may also be a word that belongs to no flag. */
    const char *value; /* It is NULL if the flag has none. */
    bool joined;       /* It was written as flag=value. */
} ToolOption;

typedef LIST(ToolOption) ToolOptions;

/* An option that is not listed here is kept as it was typed, with any word after it that is no
 * flag as its value. */
typedef struct {
    /* These are the one-letter options, as getopt takes them. They may be grouped, as in "-fo x"
     * or "-ofile". One colon follows a letter that needs a value, and two follow one that takes
     * only the rest of its word. */
    const char *letters;
    /* These are the long options that the table asks about, with spaces between them. In
     * "ou[tput]=", the part in brackets may be cut short, and "=" says that it needs a value. */
    const char *names;
    bool one_dash;            /* A long option may begin with one dash as well as with two. */
    bool equals_after_letter; /* "-o=x" means "x", where getopt would read "=x". */
} ToolSyntax;

bool is_flag(const char *word);
/* Gives true for a word after which the tool reads no more options. */
bool ends_options(const ToolSyntax *syntax, const char *word);
/* Adds the options in the first of `words`, which end with NULL, and gives the number of words that
 * it took. A group is taken apart and an abbreviation is spelled out, so that each option has one
 * short and one long spelling. */
size_t parse_option(Arena *arena, const ToolSyntax *syntax, const char *const *words,
                    ToolOptions *options);
