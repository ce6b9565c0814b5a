/* Turns a unit's rules for paths into bubblewrap's options. */
#pragma once

#include "service/path_rules.h"

/* It fails if systemd would not start the service, for want of a path. No option makes bubblewrap
 * create anything outside the sandbox's own temporary file systems. */
bool mount_options(Arena *arena, const Service *service, const RunPaths *run, Words *options,
                   Error *error);
