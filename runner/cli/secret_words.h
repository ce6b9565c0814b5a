/* The command line ends up in scripts, journals and reports, so no secret may stay in it. */
#pragma once

#include "cli/options.h"

/* `options` were parsed from `words`. If the words hold a key or a password, this warns and parses
 * them again with zeros in its place. */
bool options_drop_secrets(Arena *arena, CommandId command, Words words, Options *options,
                          Error *error);
