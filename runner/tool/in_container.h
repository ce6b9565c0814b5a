/* Makes a tool of the host run inside a container, whose image may hold none of what it needs. */
#pragma once

#include "tool/plan.h"

typedef struct {
    Words folders; /* These folders of the host must be visible below `host_files`. */
    Words argv;
    Words trial; /* This command succeeds wherever the tool can run. */
} ContainedTool;

/* It fails, with the reason, for a tool that cannot do that. */
bool tool_contain(Arena *arena, const ToolPlan *plan, const char *host_files, ContainedTool *tool,
                  Error *error);
