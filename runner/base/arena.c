#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* Blocks grow with the arena, because most arenas hold a few strings and a few hold 100 MB. */
enum { FIRST_BYTES = 768, USUAL_BYTES = 16 << 10, LARGE_ARENA = 8 << 20, MAPPED_BYTES = 4 << 20 };

/* Under AddressSanitizer each allocation gets its own block, so that overruns are still caught. */
#ifdef __SANITIZE_ADDRESS__
static const bool is_sanitized = true;
#else
static const bool is_sanitized = false;
#endif

struct ArenaBlock {
    struct ArenaBlock *older;
    size_t used, size, size_so_far;
    alignas(max_align_t) unsigned char bytes[];
};

struct ArenaCleanup {
    struct ArenaCleanup *older;
    void (*release)(void *resource);
    void *resource;
};

static void (*out_of_memory_handler)(void) = abort;

void set_out_of_memory_handler(void (*handler)(void))
{
    out_of_memory_handler = handler;
}

_Noreturn void out_of_memory(void)
{
    out_of_memory_handler();
    abort();
}

static bool is_mapped(size_t size)
{
    return !is_sanitized && size + sizeof(struct ArenaBlock) >= MAPPED_BYTES;
}

/* Large blocks are mapped, because huge pages save most page faults and because unmapping returns
 * the memory to the system. */
static void *map_zeros(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static struct ArenaBlock *add_block(Arena *arena, size_t needed)
{
    size_t so_far = arena->newest ? arena->newest->size_so_far : 0;
    size_t usual = !so_far                ? FIRST_BYTES
                   : so_far < LARGE_ARENA ? USUAL_BYTES
                                          : MAPPED_BYTES - sizeof(struct ArenaBlock);
    size_t size = is_sanitized || needed > usual ? needed : usual;
    struct ArenaBlock *block = size > SIZE_MAX / 2 ? NULL
                               : is_mapped(size)   ? map_zeros(sizeof *block + size)
                                                   : calloc(1, sizeof *block + size);
    if (!block)
        out_of_memory();
    block->size = size;
    block->size_so_far = so_far + size;
    block->older = arena->newest;
    arena->newest = block;
    return block;
}

void *arena_alloc(Arena *arena, size_t size)
{
    /* A type's alignment divides its size, so the lowest set bit of the size is enough alignment.
     * Most strings then need no padding. */
    size_t bits = size | alignof(max_align_t), align = bits & -bits;
    struct ArenaBlock *block = arena->newest;
    size_t start = block ? (block->used + align - 1) & -align : 0;
    if (!block || start > block->size || block->size - start < size) {
        block = add_block(arena, size);
        start = 0;
    }
    block->used = start + size;
    return block->bytes + start;
}

void *arena_copy(Arena *arena, const void *value, size_t size)
{
    return memcpy(arena_alloc(arena, size), value, size);
}

void arena_on_release(Arena *arena, void (*release)(void *resource), void *resource)
{
    struct ArenaCleanup cleanup = {arena->cleanups, release, resource};
    arena->cleanups = ARENA_COPY(arena, cleanup);
}

void arena_release(Arena *arena)
{
    for (; arena->cleanups; arena->cleanups = arena->cleanups->older)
        arena->cleanups->release(arena->cleanups->resource);
    while (arena->newest) {
        struct ArenaBlock *block = arena->newest;
        arena->newest = block->older;
        if (is_mapped(block->size))
            munmap(block, sizeof *block + block->size);
        else
            free(block);
    }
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

int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}
