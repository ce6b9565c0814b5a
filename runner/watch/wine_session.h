/* A run's wineserver, Wine's services and the bridge. They start before the app and have a guardian
 * of their own, so no tool sees them and none of them outlives us. */
#pragma once

#include "slot/slot.h"
#include "watch/guardian.h"

typedef struct {
    const char *loader;
    const char *bridge_loader, *bridge; /* NULL if there is no bridge */
    const char *directory;              /* for the logs */
    const char *prefix;
    Words variables;
} Wine;

typedef struct {
    Guardian guardian;
    const char *log; /* the bridge's; NULL if there is no session */
} WineSession;

/* As `environment_with`, for anything that is or starts Wine. */
Words wine_environment(Arena *arena, Words variables);
/* `app` is the launch that is to follow. With `shares_memory`, the slot's boinc_mmap_file must
 * exist. */
bool wine_session_open(Arena *arena, const Wine *wine, const Slot *slot, const Launch *app,
                       bool shares_memory, WineSession *session, Error *error);
/* The first exit code of the app that is not 0, or else 0. False if the bridge did not see its end.
 */
bool wine_session_exit_code(const WineSession *session, uint32_t *code);
void wine_session_close(WineSession *session);

/* Waits until the command and the wineserver that it starts have both ended. */
bool wine_run_to_end(const Launch *launch, Error *error);
