/* This table holds every command, with the text of its --help and of its part of the man page. */
#pragma once

#include "cli/commands.h"

typedef struct {
    const char *name;
    CommandId id;
    CommandFunction *perform;
    const char *usage, *examples, *about;
} Command;

/* The first row is the default command. The table ends with a row whose name is NULL. */
extern const Command command_table[];

const Command *command_named(const char *name);
Words command_names(Arena *arena);
const char *command_help(Arena *arena, const Command *command);
