/* Saves every task of a data directory, either once or continuously while a client runs. */
#pragma once

#include "bundle/capture.h"

typedef struct {
    const char *data_directory, *out;
    const char *app_name; /* If set, only this app's tasks are saved. */
    CaptureOptions options;
    bool as_archives, keeps_watching;
    /* This is called for each task that is saved, gains its results, or cannot be saved. */
    void (*announce)(void *context, const Captured *captured);
    void *context;
} Collection;

/* A task that is in `out` already is not saved again, but gains any results that it lacks. Watching
 * ends on Ctrl-C. */
bool collect_tasks(const Collection *collection, Error *error);
