/* A report for a terminal, in the making. */
#pragma once

#include "base/text.h"

typedef struct {
    Arena *arena;
    Buffer text;
    bool colour;
} Page;

/* Every line goes through here, because any part of it may have come from an app. */
PRINTF_LIKE(2) void page_line(Page *page, const char *format, ...);
/* `code` is what follows ESC[. */
void page_coloured(Page *page, const char *code, const char *word);
/* Relative, if it lies below the working directory. */
const char *shown_path(Arena *arena, const char *path);
const char *bytes_text(Arena *arena, double bytes);
