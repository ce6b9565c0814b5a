/* Some compilers take many seconds over a source with dozens of kernels, so these functions make
 * sources that are quicker to build. The text is not preprocessed, and what they give may not build
 * or may lack a kernel, in which case the caller has to go back to the whole source.
 *
 * Lines keep their numbers. Each gives NULL if there are too few kernels for it to be of use. */
#pragma once

#include "base/text.h"

/* Every kernel keeps its arguments, and does nothing. */
const char *source_with_empty_kernels(Arena *arena, const char *source);
/* The other kernels are taken out whole, so a call of one cannot go unnoticed. */
const char *source_without_other_kernels(Arena *arena, const char *source, const char *kernel);
