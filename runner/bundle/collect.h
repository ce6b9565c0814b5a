/* Saves every task of a data directory, once or for as long as a client runs. */
#pragma once

#include "bundle/capture.h"

typedef struct {
    const char *data_directory, *out;
    const char *app_name; /* only this app's tasks; may be NULL */
    CaptureOptions options;
    bool as_archives, keeps_watching;
    /* Called for each task that is saved, gains its results, or cannot be saved. */
    void (*announce)(void *context, const Captured *captured);
    void *context;
} Collection;

/* A task that is in `out` already is left, but for results that it lacks. A watch ends on Ctrl-C.
 */
bool collect_tasks(const Collection *collection, Error *error);
