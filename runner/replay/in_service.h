/* Puts a run into a service's sandbox, and chooses what the run itself must still reach there. */
#pragma once

#include "replay/setup.h"

/* Gives the user's variables, with the service's library path in place of our own. `sandbox` may be
 * NULL. */
Words variables_in_service(Arena *arena, const Sandbox *sandbox, Words users);
/* Opens the sandbox of `setup`, and makes `request` launch in it. */
bool put_in_service(Arena *arena, Setup *setup, WatchRequest *request, Error *error);
