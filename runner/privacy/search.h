/* Finds private text in bytes of any kind, in one pass. */
#pragma once

#include "base/mapped.h"
#include "privacy/patterns.h"

typedef struct {
    size_t start, end;
    Encoding encoding;
    unsigned kind;
    const char *replacement;
    const char *value; /* This is set if the value had a label and may also appear without one. */
} Match;

typedef LIST(Match) Matches;

/* Anything shorter is found by chance in a gigabyte of random bytes. */
enum { SHORTEST_RARE_BYTES = 6 };

/* Returns the matches sorted by their start. Of two that start together, the longer comes first. */
Matches find_private_text(Arena *arena, const Privacy *privacy, unsigned kinds, MappedFile data);
/* Adds the value of a match to what is known, if it has one. */
void privacy_learn(Arena *arena, Privacy *privacy, const Match *match);
/* Does the same for every labelled value in one of the client's own files. */
void privacy_learn_from(Arena *arena, Privacy *privacy, MappedFile text);
