/* Says what a result has lost or repeats, compared with the undisturbed one. */
#pragma once

#include "compare/comparison.h"

/* Reads up to `limit` bytes of a result, unpacked if the client would have gzipped it. */
Buffer result_beginning(Arena *arena, const char *path, size_t limit);
const char *loss_sentence(Arena *arena, const Comparison *comparison, const char *expected,
                          const char *actual);
