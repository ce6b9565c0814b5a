/* Text files as editors save them. */
#pragma once

#include "base/error.h"

/* The whole file without its byte-order mark, and as UTF-8 if it was UTF-16. */
bool read_text_file(Arena *arena, const char *path, size_t limit, Buffer *text, Error *error);
