/* Some culprits cannot be left out, but only replaced: a tool's mode by another, and a link by a
 * copy. These searches follow one among the parts that has blamed none. `smallest` is the failing
 * command that it left, and `whole` the user's. */
#pragma once

#include "bisect/finding.h"

/* Blames the tool's mode if another works, and otherwise the tool. */
void blame_mode_or_tool(Trials *trials, const SplitCommand *smallest, const SplitCommand *whole,
                        Finding *finding, Claim *claim);
/* Returns false if copies in place of the links do not make it work. */
bool blame_links(Trials *trials, const SplitCommand *smallest, const SplitCommand *whole,
                 Finding *finding, Claim *claim);
