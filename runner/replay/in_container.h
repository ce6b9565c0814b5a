/* Takes the probes, the chosen driver, the user's variables and a tool past an app that only
 * manages a container, to its payload. */
#pragma once

#include "replay/setup.h"
#include "watch/watch.h"

/* The probes' memory has to be in files that a container can mount. This makes a temporary folder
 * for them, or leaves `*folder` NULL if there is no need. */
bool container_memory_folder(Arena *arena, const Setup *setup, const ProbeOptions *probes,
                             const char **folder, Error *error);
/* `with_probes` are the app's variables with the probes' added. `*tool` is set if there is one. */
bool put_in_container(Arena *arena, const Setup *setup, const ReplayOptions *options,
                      Words with_probes, WatchRequest *request, const ToolPlan **tool,
                      Error *error);
