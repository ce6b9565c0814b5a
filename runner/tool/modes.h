/* A mode is one of the kinds of work that a tool can be asked for, such as a trace or counters. */
#pragma once

#include "tool/command.h"

typedef struct {
    const char *name; /* It is as the user would type it: "-A", "--tool=massif" or "stat". */
    ToolCommand command;
} ToolMode;

typedef LIST(ToolMode) ToolModes;

/* Gives true if the option chooses a mode. `known` may be NULL. */
bool tool_option_is_mode(const KnownTool *known, const ToolOption *option);
/* Gives the command in each mode that it is not in, and nothing for an unknown tool. Its other
 * options are kept, unless the mode is another subcommand. */
ToolModes tool_other_modes(Arena *arena, const ToolCommand *command);
