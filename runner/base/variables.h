/* Works with lists of environment variables, each of which is written as "NAME=VALUE". */
#pragma once

#include "base/text.h"

/* Gives true if the text is NAME=VALUE, with a name that a shell would accept. */
bool is_variable(const char *text);
/* Gives our own environment with `variables` applied. The last variable of a name wins. */
Words environment_with(Arena *arena, Words variables);
/* Gives the value that the variable would have in that environment, or NULL. */
const char *variable_value(Words variables, const char *name);
/* These are the same for variables that are applied to `base`, which is our own environment if it
 * is NULL. */
Words environment_over(Arena *arena, const Words *base, Words variables);
const char *variable_value_over(const Words *base, Words variables, const char *name);
/* Gives a copy without the variable of that name. `name` may be NULL. */
Words variables_without(Arena *arena, Words variables, const char *name);
/* Replaces the variable of that name, or adds it. */
void variables_put(Arena *arena, Words *variables, const char *variable);
