/* Gives the entries that bring a new player to some state of a CUDA recording. */
#pragma once

#include "recording/state.h"
#include "recording/writer.h"

typedef LIST(NewEntry) NewEntries;

void add_setting_entries(Arena *arena, NewEntries *entries, ObjectId object, Settings settings);
/* The entry points into `texture`. */
NewEntry texture_entry(const TextureState *texture);
