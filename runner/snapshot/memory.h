/* Keeps a copy of all the buffers that a CUDA player has. It takes memory and time only for the
 * pages that are in use. */
#pragma once

#include "player/player.h"

/* A patch is what some whole pages of a buffer hold. Lists are sorted by buffer and offset. */
typedef struct {
    ObjectId buffer;
    uint64_t offset;
    Bytes bytes;
} Patch;

typedef LIST(Patch) Patches;
typedef struct DeviceMemory DeviceMemory;

/* Unused pages are those that hold only `background`, which is the player's fill or 0. */
DeviceMemory *memory_new(Arena *arena, unsigned char background);

/* Like the player's own functions, these give false once `player->stop` holds a failure. */

/* Makes the copy equal to the buffers of `state`, as the player has them. Only pages that have
 * changed are fetched, and buffers that are gone are dropped. */
bool memory_update(DeviceMemory *memory, Player *player, const RecordingState *state);
/* Gives the player's pages that differ from the copy, which stays as it is. */
bool memory_changes(Arena *arena, const DeviceMemory *memory, Player *player, Patches *changes);
/* Makes the player's buffers equal to the copy with `changes` on top. */
bool memory_restore(const DeviceMemory *memory, Patches changes, Player *player);

void memory_apply(DeviceMemory *memory, Patches changes);
/* Gives the pages that are in use. Their bytes are valid until the copy changes. */
Patches memory_used(Arena *arena, const DeviceMemory *memory);
/* Gives a range of the copy with `changes` on top. */
Bytes memory_range(Arena *arena, const DeviceMemory *memory, Patches changes, ObjectId buffer,
                   ByteRange range);
bool patches_equal(Patches one, Patches other);
