/* Splits a failing command into the parts that a search can leave out, and the rest. */
#pragma once

#include "tool/command.h"

typedef enum { PART_NONE, PART_TOOL_OPTION, PART_VARIABLE, PART_ARGUMENT } PartKind;

typedef struct {
    PartKind kind;
    ToolOption option; /* A variable is held as an option whose flag is the variable's name. */
    const char *off;   /* If the tool applies the option by default, this value turns it off. */
    bool dropped;
} CommandPart;

typedef struct {
    Words fixed;
    bool has_tool;
    ToolCommand tool; /* Its options are taken from the parts. */
    LIST(CommandPart) parts;
} SplitCommand;

/* `tool` may be empty. */
SplitCommand split_command(Arena *arena, Words fixed, Words variables, Words extra_args,
                           Words tool);
SplitCommand split_command_copy(Arena *arena, const SplitCommand *command);
/* Leaving out the tool's options leaves out the tool as well. */
SplitCommand split_command_without(Arena *arena, const SplitCommand *command, PartKind kind);
void split_command_add_variables(Arena *arena, SplitCommand *command, Words variables);
/* Adds a part for each option that a known tool would apply by default. */
void split_command_add_defaults(Arena *arena, SplitCommand *command);
/* Returns the arguments for `boinc-replay run`. */
Words split_command_words(Arena *arena, const SplitCommand *command);

/* Returns the part as the user would write it: "--trace=osrt", "-c 4" or "NAME=1". */
const char *part_text(Arena *arena, const CommandPart *part);
/* Returns the items of a value such as "cuda,osrt", "trace=read,write" or a list of libraries. */
Words part_items(Arena *arena, const CommandPart *part);
/* If no item is chosen, the part is dropped. */
CommandPart part_with_items(Arena *arena, const CommandPart *part, const bool *chosen);
