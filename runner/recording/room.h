/* A Room is working memory that is used again and again, and grows to the largest size needed. */
#pragma once

#include "base/arena.h"

typedef struct Room Room;

Room *room_new(Arena *arena);
/* Gives at least that many bytes. They keep their content, but may have moved. */
__attribute__((returns_nonnull)) void *room_for(Room *room, size_t size);
