/* A tool's command line, taken apart so that options can be found, added and dropped. */
#pragma once

#include "tool/known.h"

#define APP_PLACEHOLDER "{}"

typedef struct {
    const char *flag;  /* or a word that belongs to no flag */
    const char *value; /* NULL if it has none */
    bool joined;       /* flag=value */
} ToolOption;

typedef LIST(ToolOption) ToolOptions;

typedef struct {
    const KnownTool *known; /* NULL for any other command */
    Words head;             /* launchers such as env, the program, its subcommand or script */
    size_t program_index;   /* in `head` */
    ToolOptions options;
    Words tail; /* from "--" or "{}" on */
} ToolCommand;

/* `words` must not be empty. For an unknown tool, `tool_command_words` gives them back unchanged.
 */
ToolCommand tool_command_parse(Arena *arena, Words words);
Words tool_command_words(Arena *arena, const ToolCommand *command);
/* Any other list of flags and values. */
ToolOptions options_of_words(Arena *arena, Words words);
Words tool_option_words(Arena *arena, const ToolOption *option);

/* The last option that has a value and one of these flags, or NULL. */
ToolOption *tool_option_find(const ToolCommand *command, const char *flags);
/* True if some option, written as "flag" or "flag value", matches. */
bool tool_command_has(const ToolCommand *command, const char *patterns);
/* The conditions of a row in the table of known tools. Either may be NULL. */
bool tool_command_meets(const ToolCommand *command, const char *when, const char *unless);
/* The first of several spellings. */
const char *first_flag(Arena *arena, const char *flags);
