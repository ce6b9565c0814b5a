/* Bytes are data of any kind, which belongs to someone else. */
#pragma once

#include "base/arena.h"

typedef struct {
    const unsigned char *start;
    size_t size;
} Bytes;

/* Empty bytes may have no start, which memcpy must not be given. */
static inline Bytes bytes_copy(Arena *arena, Bytes bytes)
{
    const void *start = bytes.size ? bytes.start : (const void *)"";
    return (Bytes){.start = arena_copy(arena, start, bytes.size), .size = bytes.size};
}
