/* This table holds every option, in the order of --help. */
#pragma once

#include "cli/option_values.h"

enum {
    RUNS = COMMAND_RUN | COMMAND_BISECT | COMMAND_BATCH | COMMAND_EXPLAIN | COMMAND_STRESS |
           COMMAND_TUNE,
    /* The others run a task as a client would, with no tool, stop point or recording. */
    RUNS_UNSTRESSED = RUNS & ~(COMMAND_STRESS | COMMAND_TUNE),
    IN_SERVICE = RUNS & ~COMMAND_EXPLAIN, /* Its players would run outside the sandbox. */
    WATCHES = RUNS | COMMAND_PLAY,        /* A play runs a program, but has no task to shape. */
    BUILDS_SLOT = RUNS | COMMAND_PREPARE,
    SHAPES_TASK = BUILDS_SLOT | COMMAND_CAPTURE,
    TAKES_ONE_TASK = SHAPES_TASK & ~COMMAND_BATCH,
    EXPORTS = COMMAND_RUN | COMMAND_PLAY | COMMAND_CHECK | COMMAND_BATCH | COMMAND_MERGE,
    EVERY_COMMAND = 0xffff
};

/* These bits say which other command lines repeat an option. rerun.sh needs OF_TASK and OF_RUN
 * apart. Bisect varies what is VARIED. A batch or a stress test is resumed only with the same
 * OF_BATCH options, and passes no LOCAL option on to Slurm. */
enum { OF_TASK = 1, OF_RUN = 2, VARIED = 4, OF_BATCH = 8, LOCAL = 16 };

typedef struct {
    const char *name, *value_name; /* The second is NULL for a flag. */
    unsigned commands, kind;
    /* If this is NULL, the value or the flag is simply stored at `offset`. */
    OptionReader *take;
    size_t offset;
    const char *help;
} Option;

/* It ends with a row whose name is NULL. */
extern const Option option_table[];
