/* Makes parts of the lines of a service's unit, and of the service as a whole. */
#pragma once

#include "bisect/finding.h"

/* Adds a part for each line that may take something away from an app. */
void add_parts_of_service(Arena *arena, SplitCommand *command);
SplitCommand split_command_without_service(Arena *arena, const SplitCommand *command);
/* Blames the service itself, if `smallest` needs none of its lines to fail and works without it. */
bool blame_service(Trials *trials, const SplitCommand *smallest, const SplitCommand *whole,
                   Finding *finding, Claim *claim);
/* Gives true if the line is one of those that the part stands for. */
bool part_has_line(Arena *arena, const CommandPart *part, const ServiceLine *line);
