/* Suggests the intended name for one that was mistyped. */
#pragma once

#include "base/error.h"

/* Returns the candidate that is the fewest edits away, ignoring case. Returns NULL if none is near,
 * or if `typed` is itself a candidate. */
const char *nearest_word(Words candidates, const char *typed);
/* Adds "did you mean" to the error's text, if there is a nearest word. */
void error_suggest(Error *error, Words candidates, const char *typed);
