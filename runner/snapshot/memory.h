/* Keeps a copy of all the buffers that a CUDA player has. It takes memory and time only for the
 * pages that are in use. */
#pragma once

#include "player/player.h"
#include "snapshot/patches.h"

typedef struct DeviceMemory DeviceMemory;

/* Unused pages are those that hold only `background`, which is the player's fill or 0. All pages of
 * a variable count as used, since it does not begin with that byte. */
DeviceMemory *memory_new(Arena *arena, unsigned char background);
unsigned char memory_background(const DeviceMemory *memory);
/* Drops the buffers that `state` no longer has, and adds its new ones with no page in use. */
void memory_track(DeviceMemory *memory, const RecordingState *state);

void memory_apply(DeviceMemory *memory, Patches changes);
/* Gives the pages that are in use. Their bytes are valid until the copy changes. */
Patches memory_used(Arena *arena, const DeviceMemory *memory);
/* Gives a range of the copy with `changes` on top. */
Bytes memory_range(Arena *arena, const DeviceMemory *memory, Patches changes, ObjectId buffer,
                   ByteRange range);
void memory_copy_range(const DeviceMemory *memory, Patches changes, ObjectId buffer,
                       ByteRange range, unsigned char *target);

/* Like the player's own functions, the following give false once `player->stop` holds a failure.
 * The player must have no `masked_byte`, since its checksums tell which pages differ. */

/* Makes the copy equal to the buffers of `state`, as the player has them. Only pages that have
 * changed are fetched, and buffers that are gone are dropped. */
bool memory_update(DeviceMemory *memory, Player *player, const RecordingState *state);
/* Gives the player's pages that differ from the copy, which stays as it is. */
bool memory_changes(Arena *arena, const DeviceMemory *memory, Player *player, Patches *changes);
/* Does the same, but gives `likely` itself and fetches nothing if the changes are just those. */
bool memory_changes_like(Arena *arena, const DeviceMemory *memory, Player *player, Patches likely,
                         Patches *changes);
/* Makes the player's buffers equal to the copy with `changes` on top. */
bool memory_restore(const DeviceMemory *memory, Patches changes, Player *player);
/* Gives the player what the copy has in the pages of `places`. */
bool memory_write_pages(const DeviceMemory *memory, Patches places, Player *player);
