/* Starts the app again where a client would. */
#pragma once

#include "replay/setup.h"

#define STOPPED_FOLDER "stopped"

bool watch_with_restarts(Arena *arena, Setup *setup, WatchRequest *request,
                         Observation *observation, Error *error);
