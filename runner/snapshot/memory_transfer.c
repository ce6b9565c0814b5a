/* Moves pages between a DeviceMemory and a player, many at a time. */
#include "recording/room.h"
#include "snapshot/memory_pages.h"

/* Takes the first patches off the list, as many as can go in one request. */
static Patches next_batch(Patches *rest)
{
    Patches batch = {.items = rest->items};
    for (uint64_t size = 0; batch.count < rest->count; batch.count++) {
        const Patch *patch = &rest->items[batch.count];
        size += patch->bytes.size;
        if (batch.count && (patch->buffer != batch.items->buffer || size > MOST_TRANSFER_BYTES))
            break;
    }
    rest->items += batch.count;
    rest->count -= batch.count;
    return batch;
}

static ByteRanges ranges_of(Arena *arena, Patches batch)
{
    ByteRanges ranges = {0};
    FOR_EACH (patch, batch)
        *LIST_ADD(arena, &ranges) = (ByteRange){patch->offset, patch->bytes.size};
    return ranges;
}

/* With no arena, the bytes are valid only until the next call for the player. */
static bool read_batch(Arena *arena, Player *player, Patches batch)
{
    SCOPED_ARENA(scratch);
    Bytes content;
    if (!player_read_ranges(player, batch.items->buffer, ranges_of(&scratch, batch), &content))
        return false;
    const unsigned char *next = arena ? bytes_copy(arena, content).start : content.start;
    FOR_EACH (patch, batch) {
        patch->bytes.start = next;
        next += patch->bytes.size;
    }
    return true;
}

static bool write_places(const DeviceMemory *memory, Patches changes, Patches places,
                         Player *player)
{
    SCOPED_ARENA(scratch);
    Room *room = room_new(&scratch);
    while (places.count) {
        Patches batch = next_batch(&places);
        ByteRanges ranges = ranges_of(&scratch, batch);
        unsigned char *content = room_for(room, patches_size(batch));
        size_t size = 0;
        FOR_EACH (range, ranges) {
            memory_copy_range(memory, changes, batch.items->buffer, *range, content + size);
            size += range->size;
        }
        if (!player_write_ranges(player, batch.items->buffer, ranges, (Bytes){content, size}))
            return false;
    }
    return player->stop.ending == PLAY_OK;
}

bool memory_write_pages(const DeviceMemory *memory, Patches places, Player *player)
{
    return write_places(memory, (Patches){0}, places, player);
}

static bool find_differing(Arena *arena, const DeviceMemory *memory, Patches changes,
                           Player *player, Patches *places)
{
    FOR_EACH (id, memory_buffers(arena, memory)) {
        const uint64_t *checksums;
        if (!player_page_checksums(player, *id, &checksums))
            return false;
        memory_add_differing(arena, memory, changes, *id, checksums, places);
    }
    return player->stop.ending == PLAY_OK;
}

bool memory_update(DeviceMemory *memory, Player *player, const RecordingState *state)
{
    SCOPED_ARENA(scratch);
    Patches places = {0};
    memory_track(memory, state);
    if (!find_differing(&scratch, memory, (Patches){0}, player, &places))
        return false;
    while (places.count) {
        Patches batch = next_batch(&places);
        if (!read_batch(NULL, player, batch))
            return false;
        memory_apply(memory, batch);
    }
    return true;
}

bool memory_changes_like(Arena *arena, const DeviceMemory *memory, Player *player, Patches likely,
                         Patches *changes)
{
    SCOPED_ARENA(scratch);
    Patches places = {0}, unlike = {0}, found = {0};
    *changes = found;
    FOR_EACH (id, memory_buffers(&scratch, memory)) {
        const uint64_t *checksums;
        if (!player_page_checksums(player, *id, &checksums))
            return false;
        memory_add_differing(&scratch, memory, (Patches){0}, *id, checksums, &places);
        if (likely.count && !unlike.count)
            memory_add_differing(&scratch, memory, likely, *id, checksums, &unlike);
    }
    if (likely.count && !unlike.count && patches_size(places) == patches_size(likely)) {
        *changes = likely;
        return true;
    }
    LIST_EXTEND(arena, &found, places);
    for (Patches rest = found; rest.count;)
        if (!read_batch(arena, player, next_batch(&rest)))
            return false;
    *changes = found;
    return player->stop.ending == PLAY_OK;
}

bool memory_changes(Arena *arena, const DeviceMemory *memory, Player *player, Patches *changes)
{
    return memory_changes_like(arena, memory, player, (Patches){0}, changes);
}

bool memory_restore(const DeviceMemory *memory, Patches changes, Player *player)
{
    SCOPED_ARENA(scratch);
    Patches places = {0};
    return find_differing(&scratch, memory, changes, player, &places) &&
           write_places(memory, changes, places, player);
}
