/* Each run has a Wine prefix of its own, and so a wineserver of its own. That prefix is only a copy
 * of the registry, with links to the drives of a whole one that runs share. */
#pragma once

#include "watch/wine_session.h"

typedef struct {
    const char *run_directory, *program;
    const char *user_prefix; /* NULL for the cached one, which is made if it is absent */
    Words variables;         /* the user's */
} WineRequest;

bool wine_prepare(Arena *arena, const WineRequest *request, Wine *wine, Error *error);
