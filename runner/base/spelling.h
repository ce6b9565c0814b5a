/* Matches file names that differ only in encoding. Windows tools write Latin-1, and macOS writes a
 * letter and its accent as two characters. */
#pragma once

#include "base/text.h"

/* If `folder` lacks `name` but has exactly one file with that name in another encoding, this
 * returns that file's name. Otherwise it returns `name`. */
const char *name_in_any_encoding(Arena *arena, const char *folder, const char *name);

typedef struct {
    const char *first, *second;
} NamePair;

typedef LIST(NamePair) NamePairs;

/* Returns each name once, sorted, as each of the two folders spells it. A name that neither has is
 * left out. Two spellings stay two names if either folder has both. */
NamePairs pair_names(Arena *arena, Words names, const char *first, const char *second);
