/* What Wine itself says about a run. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *crash_line; /* NULL if there is none */
    Words missing_dlls;
} WineLog;

WineLog wine_log_read(Arena *arena, const char *path);
