/* Tells the user how to open a tool's reports. */
#pragma once

#include "tool/plan.h"

/* Gives a sentence for each way to open the reports that this run wrote. Where it ends in a
 * command, that can be pasted into a shell. `plan` may be NULL. */
Words how_to_open_reports(Arena *arena, const ToolPlan *plan);
