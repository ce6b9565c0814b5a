/* "Did you mean", for a name that was mistyped. */
#pragma once

#include "base/error.h"

/* The candidate that is fewest slips of the finger away, ignoring case. NULL if none is near, or
 * if `typed` is itself a candidate. */
const char *nearest_word(Words candidates, const char *typed);
/* Adds the question to the error's text, if there is a nearest word. */
void error_suggest(Error *error, Words candidates, const char *typed);
