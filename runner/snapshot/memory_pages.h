/* This is what the code that talks to a player needs to know of a DeviceMemory. */
#pragma once

#include "snapshot/memory.h"

/* No more than this goes to or from a player at once. */
enum { MOST_TRANSFER_BYTES = 32 << 20 };

ObjectIds memory_buffers(Arena *arena, const DeviceMemory *memory);
/* Adds the pages whose checksum is not that of the copy with `changes` on top. These patches have a
 * size, but no bytes. */
void memory_add_differing(Arena *arena, const DeviceMemory *memory, Patches changes,
                          ObjectId buffer, const uint64_t *checksums, Patches *places);
