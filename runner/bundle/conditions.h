/* The conditions of a run are all that decides its outcome besides the task itself. A run directory
 * and a bug report store them in the same form. */
#pragma once

#include "driver/choice.h"
#include "report/host.h"

#define CONDITIONS_FILE "conditions.json" /* This is their name in a run directory. */

typedef struct {
    Words options;   /* Each is --NAME or --NAME=VALUE. --env is not among them. */
    Words variables; /* --env gave these. */
    Words inherited; /* These came from the environment that boinc-replay was started in. */
    /* The variables name these paths, which the run could not read either. */
    Words absent_paths;
    Words tool;
    /* This names the platform of --opencl-driver, for a host that has it elsewhere. It has at most
     * one word. */
    Words opencl_platform;
    Words not_recorded; /* Each says what else may have mattered, and is not known. */
    HostFacts host;
} Conditions;

typedef LIST(Words *) WordLists;
/* Returns every list of texts in the conditions, those of the host included. */
WordLists conditions_lists(Arena *arena, Conditions *conditions);

void conditions_drop_option(Arena *arena, Conditions *conditions, const char *name);
/* Returns an option as it is typed: its name, and its value if it has one. */
Words option_words(Arena *arena, const char *option);
/* Sorts the words of a command line into `options` and `variables`. */
void conditions_add_words(Arena *arena, Conditions *conditions, Words words);

bool conditions_write(const char *path, const Conditions *conditions, Error *error);
bool conditions_read(Arena *arena, const char *path, Conditions *conditions, Error *error);
