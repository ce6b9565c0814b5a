/* The checker counts what the state will hold, so both tell things apart by these keys. None is 0.
 */
#pragma once

#include "recording/recording.h"

/* Equal data is stored once, so it has the same key without being read. */
uint64_t data_key(DataRef data);
/* This stands for the texture that an ENTRY_TEXTURE names. */
uint64_t texture_key(const Entry *entry);
