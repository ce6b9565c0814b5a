/* Reads what a Folding@home client has logged about the cores that it started. */
#pragma once

#include "base/index.h"
#include "base/text.h"

typedef struct {
    const char *core; /* This is its path from the client's directory, or "". */
    Words arguments;
} CoreLaunch;

typedef struct {
    Index launches;      /* This finds the newest CoreLaunch of a unit by its id. */
    const char *version; /* This is the client's, or NULL. */
    const char *gpus;    /* This JSON describes each GPU under its id, or it is NULL. */
} ClientLog;

/* Adds what one file says, unless a newer file has said it. Only launches of `ids` are kept. */
void client_log_add(Arena *arena, const char *path, Words ids, ClientLog *log);
ClientLog client_log_read(Arena *arena, const char *directory, Words ids);
