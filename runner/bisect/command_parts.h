/* Splits a failing command into the parts that a search can leave out, and the rest. */
#pragma once

#include "driver/choice.h"
#include "service/settings.h"
#include "tool/command.h"

#define RESUME_OPTION "--resume"
#define SERVICE_OPTION "--service"

typedef enum {
    PART_NONE,
    PART_TOOL_OPTION,
    PART_VARIABLE,
    PART_ARGUMENT,      /* It is in --extra-args. */
    PART_TASK_ARGUMENT, /* It is in the task's own command line. */
    PART_UNIT_LINE,     /* Its flag is a name for --service-omit, and its value the line's text. */
    PART_RUN_OPTION     /* It is one of our options. */
} PartKind;

typedef struct {
    PartKind kind;
    ToolOption option; /* A variable is held as an option whose flag is the variable's name. */
    const char *off;   /* If the tool applies the option by default, this value turns it off. */
    bool dropped;
    bool is_pinned; /* The search among the parts leaves it as it is. */
} CommandPart;

/* The slot holds only a link to this file of the task. */
typedef struct {
    const char *name, *path;
    bool is_input;     /* Otherwise it came with the app, and --copy-inputs does not copy it. */
    bool is_temporary; /* It was unpacked from an archive, so its path is of no use to the user. */
} LinkedFile;

typedef struct {
    Words fixed;
    bool has_tool;
    ToolCommand tool; /* Its options are taken from the parts. */
    LIST(CommandPart) parts;
    LIST(LinkedFile) links;
    ServiceRequest service;
} SplitCommand;

/* `tool` may be empty. */
SplitCommand split_command(Arena *arena, Words fixed, Words variables, Words extra_args,
                           Words tool);
SplitCommand split_command_copy(Arena *arena, const SplitCommand *command);
/* Leaving out the tool's options leaves out the tool as well. */
SplitCommand split_command_without(Arena *arena, const SplitCommand *command, PartKind kind);
SplitCommand split_command_with_tool(Arena *arena, const SplitCommand *command, ToolCommand tool);
void split_command_add_variables(Arena *arena, SplitCommand *command, Words variables);
/* `value` is NULL for an option that takes none. */
CommandPart *split_command_add_run_option(Arena *arena, SplitCommand *command, const char *name,
                                          const char *value);
/* Adds a part for each option that a known tool would apply by default. */
void split_command_add_defaults(Arena *arena, SplitCommand *command);
/* Returns the tool's command with those of its options that are not dropped. */
ToolCommand split_command_tool(Arena *arena, const SplitCommand *command);
/* Returns the arguments for `boinc-replay run`. */
Words split_command_words(Arena *arena, const SplitCommand *command);
Words words_without_tool(Arena *arena, const SplitCommand *command);

/* Returns the part as the user would write it: "--trace=osrt", "-c 4" or "NAME=1". */
const char *part_text(Arena *arena, const CommandPart *part);
bool part_is_run_option(const CommandPart *part, const char *name);
