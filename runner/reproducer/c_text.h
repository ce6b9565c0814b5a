/* Writes an app's text and values so that a C compiler takes them as just that. */
#pragma once

#include "base/bytes.h"
#include "base/text.h"

/* Gives a string literal with its quotes. A long one goes on over several lines. */
const char *c_string(Arena *arena, const char *text);
/* Gives text that can stand in a comment between two spaces. */
const char *c_comment(Arena *arena, const char *text);
/* Gives a few letters, digits and underscores that resemble the text. */
const char *c_name_part(Arena *arena, const char *text);
/* Gives a C type and the values of it that make up the bytes, as in "cl_float, 1.5f, -2.0f".
 * `type_name` is the kernel's, or NULL. */
const char *c_values(Arena *arena, const char *type_name, Bytes bytes);
