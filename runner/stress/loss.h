/* Says what a result has lost or repeats, compared with the undisturbed one. */
#pragma once

#include "compare/comparison.h"

const char *loss_sentence(Arena *arena, const Comparison *comparison, const char *expected,
                          const char *actual);
