#include "recording/room.h"

struct Room {
    void *bytes;
    size_t size;
};

static void release(void *room)
{
    free(((Room *)room)->bytes);
}

Room *room_new(Arena *arena)
{
    Room *room = arena_alloc(arena, sizeof *room);
    arena_on_release(arena, release, room);
    return room;
}

void *room_for(Room *room, size_t size)
{
    if (room->bytes && size <= room->size)
        return room->bytes;
    room->size = size + size / 2 + 1;
    void *larger = realloc(room->bytes, room->size);
    if (!larger)
        out_of_memory();
    return room->bytes = larger;
}
