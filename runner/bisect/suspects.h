/* A failing command, as the parts that can be left out and the rest. */
#pragma once

#include "tool/command.h"

typedef enum { SUSPECT_TOOL_OPTION, SUSPECT_VARIABLE, SUSPECT_ARGUMENT } SuspectKind;

typedef struct {
    SuspectKind kind;
    ToolOption option; /* a variable is NAME joined to its value */
    const char *off;   /* for an option that the tool applies unasked: the value that drops it */
    bool dropped;
} Suspect;

typedef struct {
    Words fixed;
    bool has_tool;
    ToolCommand tool; /* its options are among the suspects */
    LIST(Suspect) suspects;
} Lineup;

/* `tool` may be empty. */
Lineup lineup_new(Arena *arena, Words fixed, Words variables, Words extra_args, Words tool);
Lineup lineup_copy(Arena *arena, const Lineup *lineup);
Lineup lineup_without(Arena *arena, const Lineup *lineup,
                      SuspectKind kind); /* or without the tool */
void lineup_add_variables(Arena *arena, Lineup *lineup, Words variables);
/* Makes suspects of the options that a known tool would apply unasked. */
void lineup_write_out_defaults(Arena *arena, Lineup *lineup);
/* The arguments of `boinc-replay run`. */
Words lineup_command(Arena *arena, const Lineup *lineup);

/* As the user would write it: "--trace=osrt", "-c 4", "NAME=1". */
const char *suspect_text(Arena *arena, const Suspect *suspect);
/* The items of a value such as "cuda,osrt", "trace=read,write" or a library list. */
Words suspect_items(Arena *arena, const Suspect *suspect);
/* With no item chosen, it is dropped. */
Suspect suspect_with_items(Arena *arena, const Suspect *suspect, const bool *chosen);
