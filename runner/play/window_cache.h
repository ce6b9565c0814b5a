/* Keeps windows in the user's cache, with what their first plays found, since a first play may take
 * as long as the task. Nothing depends on it: where it cannot be used, a window is made anew. */
#pragma once

#include "play/window.h"

typedef struct CachedWindow CachedWindow;

/* Gives the place for the window that `findings` names, or NULL if it is not to be cached. */
CachedWindow *window_cache_place(Arena *arena, const SidePlay *play, const PlayFindings *findings);
/* Gives the window and fills in `findings` as `window_write` would, or gives NULL. No other command
 * removes it while the arena lives. */
const Recording *window_cache_find(CachedWindow *place, PlayFindings *findings);
/* Copies the recording in `window`, unless its first play went wrong. */
void window_cache_store(CachedWindow *place, const char *window, PlayFindings *findings);
/* Gives false if there is no entry, or another command is using it. */
bool window_cache_drop(CachedWindow *place);
