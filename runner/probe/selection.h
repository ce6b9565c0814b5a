/* Chooses the calls that are forced, counts them, and notes where the app made the first. */
#pragma once

#include "probe/forcing.h"

#include <stdbool.h>

bool is_forcing_api(ForcedApi api);
bool is_forced(ForceKind kind);
/* Counts a call, and gives true if it is in the range that was asked for. */
bool selects_call(ForceKind kind);
/* Does the same for one that counts as several, and gives true if any of them is in the range. */
bool selects_calls(ForceKind kind, uint64_t count);
void note_outcome(ForceKind kind, bool was_changed);
