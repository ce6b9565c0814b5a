/* Writes data with its private parts replaced. */
#pragma once

#include "base/error.h"
#include "privacy/search.h"

/* Each function replaces only the matches whose kind is among `kinds`. */
const char *text_with_replacements(Arena *arena, const char *text, Matches matches, unsigned kinds);
/* `data` is the content of the file at `path`, which a new file replaces. */
bool file_make_replacements(const char *path, MappedFile data, Matches matches, unsigned kinds,
                            Error *error);
/* Keeps the length of the data. */
void replace_in_place(char *data, Matches matches, unsigned kinds);
