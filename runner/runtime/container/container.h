/* Runs BOINC's docker_wrapper as the app. The `podman` or `docker` that the wrapper finds on its
 * PATH is boinc-replay, which passes each call on to the real engine under a private name. */
#pragma once

#include "runtime/runtime.h"

extern const Runtime container_runtime;

/* Gives true if the wrapper has started this process in the engine's place. */
bool is_engine_call(const char *command);
/* Gives the exit status. */
int engine_call_main(char **argv);

/* Saves the base images of a container task in `folder`, and adds them to its files. */
bool container_add_images(Arena *arena, Task *task, const RuntimeOptions *options,
                          const char *folder, Error *error);
