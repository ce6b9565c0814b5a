#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation gets its own block, so that overruns are still caught. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 1 };
#else
enum { BLOCK_BYTES = 16 * 1024 };
#endif

struct ArenaBlock {
    struct ArenaBlock *older;
    size_t used, size;
    alignas(max_align_t) unsigned char bytes[];
};

static struct ArenaBlock *add_block(Arena *arena, size_t size)
{
    struct ArenaBlock *block = size < SIZE_MAX / 2 ? calloc(1, sizeof *block + size) : NULL;
    if (!block)
        abort();
    block->size = size;
    block->older = arena->newest;
    arena->newest = block;
    return block;
}

void *arena_alloc(Arena *arena, size_t size)
{
    const size_t align = alignof(max_align_t);
    struct ArenaBlock *block = arena->newest;
    if (!block || block->used > block->size || block->size - block->used < size)
        block = add_block(arena, size > BLOCK_BYTES ? size : BLOCK_BYTES);
    void *memory = block->bytes + block->used;
    block->used += (size + align - 1) / align * align;
    return memory;
}

void *arena_copy(Arena *arena, const void *value, size_t size)
{
    return memcpy(arena_alloc(arena, size), value, size);
}

void arena_release(Arena *arena)
{
    while (arena->newest) {
        struct ArenaBlock *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}

void leave_to_arena(void *entry)
{
    (void)entry;
}

void *list_reserve(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (items && count + 2 <= *capacity) {
        memset((char *)items + count * item_size, 0, 2 * item_size);
        return items;
    }
    *capacity = 2 * count + 4;
    void *larger = arena_alloc(arena, *capacity * item_size);
    if (items)
        memcpy(larger, items, count * item_size);
    return larger;
}
