/* Takes a tool's command line apart, so that options can be found, added and dropped. */
#pragma once

#include "tool/known.h"

typedef struct {
    const KnownTool *known; /* It is NULL if the tool is not in our table. */
    /* These are launchers such as env, then the program, and then its subcommand or script. */
    Words head;
    size_t program_index; /* The program has this place in `head`. */
    ToolOptions options;
    Words tail; /* These are the words from "--", "{}" or a launcher on. */
} ToolCommand;

/* `words` must not be empty. For an unknown tool, `tool_command_words` gives them back unchanged.
 */
ToolCommand tool_command_parse(Arena *arena, Words words);
Words tool_command_words(Arena *arena, const ToolCommand *command);
/* Parses a list of flags and values that is no tool's. */
ToolOptions options_of_words(Arena *arena, Words words);
Words tool_option_words(Arena *arena, const ToolOption *option);

/* Gives the last option that has a value and one of these flags, or NULL. */
ToolOption *tool_option_find(const ToolCommand *command, const char *flags);
/* Gives true if some option, written as "flag" or "flag value", matches. */
bool tool_command_has(const ToolCommand *command, const char *patterns);
/* Tests the conditions of a row in the table of known tools. Either may be NULL. */
bool tool_command_meets(const ToolCommand *command, const char *when, const char *unless);
/* Gives the first of several spellings that are joined by '|'. */
const char *first_flag(Arena *arena, const char *flags);
