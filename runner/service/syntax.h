/* Reads the kinds of text that systemd's files are made of, by the rules of systemd.syntax(7). */
#pragma once

#include "base/error.h"

typedef struct {
    const char *key, *value;
    const char *file;
    unsigned number; /* A continued line has the number of its first part. */
} UnitLine;

typedef LIST(UnitLine) UnitLines;

/* Adds the assignments of [Service] to `lines`, and a warning for each line that systemd would
 * skip. It fails where systemd would refuse the file. */
bool parse_unit_text(Arena *arena, const char *file, const char *text, UnitLines *lines,
                     Words *warnings, Error *error);
/* Gives the NAME=VALUE pairs of an EnvironmentFile. */
Words parse_environment_text(Arena *arena, const char *text);

bool parse_boolean(const char *text, bool *value);
/* Splits at white space and removes quotes. With `has_escapes`, a backslash begins one of C's
 * escapes, and otherwise it protects the next character. On bad quoting it returns false, and
 * `words` has those before the fault. */
bool split_quoted(Arena *arena, const char *text, bool has_escapes, Words *words);
/* Gives a word that `split_quoted` reads back, with its percent signs doubled. */
const char *quote_for_unit(Arena *arena, const char *word);
/* Does the same, with quotes also where none are needed. */
const char *in_unit_quotes(Arena *arena, const char *word);
/* Gives NULL if the text has a specifier, such as %b, that is not known here. */
const char *expand_specifiers(Arena *arena, const char *unit_name, const char *text);
