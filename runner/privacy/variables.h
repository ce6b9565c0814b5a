/* Recognises keys and passwords by the name of the variable or the option that holds them. */
#pragma once

#include "privacy/patterns.h"

/* `word` is a name, NAME=VALUE, --name or --name=VALUE. */
bool is_named_as_secret(const char *word);
/* `words` is an environment or a command line. Adds the values that are named as secrets, since a
 * log may repeat them without the name. */
void privacy_learn_words(Arena *arena, Privacy *privacy, Words words);
