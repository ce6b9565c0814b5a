/* Opens the destination of a report. `output_commit` in base/write.h finishes it. */
#pragma once

#include "base/write.h"

/* Makes the missing folders of `path`, and begins to replace the file. */
bool output_begin(Arena *arena, const char *path, Output *output, Error *error);
/* A pipe or a device such as /dev/stdout cannot be replaced, so it is written directly. */
bool is_stream(const char *path);
bool output_begin_stream(const char *path, Output *output, Error *error);
