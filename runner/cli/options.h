/* The command line, parsed. */
#pragma once

#include "replay/replay.h"
#include "task/request.h"

typedef enum {
    COMMAND_RUN = 1,
    COMMAND_PREPARE = 2,
    COMMAND_CHECK = 4,
    COMMAND_LIST = 8,
    COMMAND_BISECT = 16,
    COMMAND_DOCTOR = 32
} CommandId;

typedef struct {
    TaskRequest task;
    ReplayOptions replay;
    Words operands;
    bool json, help;
    bool startup_limit_given, stall_limit_given;

    /* For bisect. */
    Words builds;      /* every --app that is a path */
    Words fixed_words; /* the options that it never varies */
    bool has_range;
    long range_low, range_high, trials;
} Options;

/* `words` are those after the command's name. `options->json` is set even if this fails. */
bool options_parse(Arena *arena, CommandId command, Words words, Options *options, Error *error);
const char *options_help(Arena *arena, CommandId command);
