/* Picks the words of a name or a log line that stay the same from one run, version or host to the
 * next. */
#pragma once

#include "base/text.h"

/* libdrv.so.52.0, libdrv-15.so and /opt/drv-6.1/libdrv.so all give "libdrv". */
Words stable_words_of_file_name(Arena *arena, const char *path);
/* Leaves out folders, versions, addresses, dates and all numbers but error codes. */
Words stable_words_of_line(Arena *arena, const char *line);
