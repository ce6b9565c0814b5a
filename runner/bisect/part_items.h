/* Takes apart a value that is a list, so that a search can leave out its items. */
#pragma once

#include "bisect/command_parts.h"

/* A value that begins with '-' looks like an option of its own. This gives each list of build flags
 * back to the option before it. */
ToolOptions attach_build_flags(Arena *arena, ToolOptions options);
bool holds_build_flags(const ToolOption *option);

/* Returns the items of a value such as "cuda,osrt", "trace=read,write", "-O2 -D N=4" or a list of
 * libraries. */
Words part_items(Arena *arena, const CommandPart *part);
/* If no item is chosen, the part is dropped. */
CommandPart part_with_items(Arena *arena, const CommandPart *part, const bool *chosen);
