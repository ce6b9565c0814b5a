/* Finds the parts of the command that a bisect was asked about. */
#pragma once

#include "bisect/bisect.h"

/* The words of this command are in the header of released journals, so they must not change. */
SplitCommand split_request(Arena *arena, const BisectRequest *request);
/* Adds the checkpoint, the build flags in the task's own command line, and the task's links. */
void add_parts_of_task(Arena *arena, const BisectRequest *request, const Selection *selection,
                       SplitCommand *command);
/* Spells out what a bug report adds, so that its variables and its driver can be left out. */
void add_parts_of_bug_report(Arena *arena, const Reproduction *reproduction, SplitCommand *command);
