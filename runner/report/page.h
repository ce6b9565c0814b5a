/* Builds the text of a report for a terminal. */
#pragma once

#include "base/text.h"

typedef struct {
    Arena *arena;
    Buffer text;
    bool colour;
} Page;

/* Adds a line with its control characters spelled out, since any part may have come from an app. */
PRINTF_LIKE(2) void page_line(Page *page, const char *format, ...);
/* `code` is the ANSI colour code between "ESC[" and "m". */
void page_coloured(Page *page, const char *code, const char *word);
typedef LIST(Words) TextTable;
/* The first row holds the headings. A column with nothing below its heading is left out. */
void page_table(Page *page, TextTable table);
/* Makes the path relative if it lies below the working directory. */
const char *shown_path(Arena *arena, const char *path);
const char *bytes_text(Arena *arena, double bytes);
