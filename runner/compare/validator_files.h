/* Finds and copies the files that a validator consists of: its program, and the files that its
 * command names. */
#pragma once

#include "task/rule.h"

#define VALIDATOR_FOLDER "validator"

/* Returns the path of the program, or NULL if there is none. */
const char *validator_program(Arena *arena, const Rule *rule);
/* Returns those of its own files that a confined validator may read. The paths hold no links. */
Words validator_own_files(Arena *arena, const Rule *rule);

/* Returns every file of the rules' validators, including the system's, so that a change to one can
 * be noticed. */
Words validator_files(Arena *arena, Rules rules);
/* Copies the files that are not the system's into validator/ in `folder`. It replaces `*rules` by a
 * new list whose commands name the copies, for the task.xml in that folder. A work unit's rule
 * cannot have a file from outside the work unit copied. Each file that is left out gets a line in
 * `warnings`, which may be NULL. */
bool validators_copy(Arena *arena, Rules *rules, const char *folder, Words *warnings, Error *error);
