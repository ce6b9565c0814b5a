/* Tells which GPU API an app computes with, from the files that its processes have loaded. */
#pragma once

#include "base/process_tree.h"

/* Each set has a bit for each API. A zeroed structure has seen nothing. */
typedef struct {
    unsigned drivers;   /* Their drivers were loaded. */
    unsigned started;   /* The app's own code has the calls that set them up. */
    unsigned launching; /* The app's own code has the calls that launch kernels. */
    Words searched;     /* These files have been searched for such calls. */
} LoadedApis;

/* Adds what one process has loaded, and returns "cuda", "opencl" or "hip", or NULL if that is not
 * clear. The app's own code is its program, and what lies below `own_directory` unless that is
 * NULL. */
const char *loaded_api_look(Arena *arena, LoadedApis *loaded, pid_t pid, const char *own_directory);
/* Returns the spelling for people, such as "OpenCL" for "opencl". */
const char *api_title(const char *api);
