/* The manifest gives a recording's format number, and how the recorded run ended. It is handled
 * without base/json.h, whose decoding of text would bring ICU into the player. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *verdict, *cause; /* These are NULL if they are unknown. */
} Manifest;

bool manifest_write(const char *folder, const Manifest *manifest, Error *error);
bool manifest_read(Arena *arena, const char *folder, Manifest *manifest, Error *error);
