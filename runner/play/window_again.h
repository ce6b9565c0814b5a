/* Finds out whether a CUDA window that gave other values than its first play is steady at all. */
#pragma once

#include "play/window_cache.h"

/* It does nothing unless that happened. `play` has the window, and `cached` may be NULL. */
void play_wrong_window_again(const SidePlay *play, CachedWindow *cached, PlayFindings *findings);
