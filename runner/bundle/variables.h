/* Decides which environment variables a bug report holds, and which its replay may set. Each is
 * written as NAME=VALUE. */
#pragma once

#include "base/text.h"

const char *variable_name(Arena *arena, const char *variable);
/* Returns those of `variables` whose names `others` does not have. */
Words variables_not_in(Arena *arena, Words variables, Words others);
/* Returns the variables of our own environment that drivers, loaders and the C library read. */
Words inherited_variables(Arena *arena);
/* Returns the absolute paths in the variable's value that we cannot read. */
Words absent_paths_in(Arena *arena, const char *variable);
/* Returns why a variable from another host must not be set here, or NULL if it may be. */
const char *reason_to_withhold(const char *variable, bool was_inherited);
