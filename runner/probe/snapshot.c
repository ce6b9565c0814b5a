#include "probe/snapshot.h"

#include "probe/app_memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MOST_BYTES = 48 << 20,
    LARGEST_SNAPSHOT = 16 << 20,
    SMALLEST_MAPPED = 64 << 10,
    PIECE_BYTES = 256 << 10,
    PAGE_BYTES = 4096
};

static size_t bytes_in_use;

/* Freeing a large block makes malloc take later ones from used memory. A driver's new buffers would
 * then hold other bytes than they do without the probe. */
static char *allocate(size_t size)
{
    if (size < SMALLEST_MAPPED)
        return malloc(size);
    char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

Snapshot snapshot_take(const void *address, size_t size, bool is_readable)
{
    size = size < LARGEST_SNAPSHOT ? size : LARGEST_SNAPSHOT;
    size = size < MOST_BYTES - bytes_in_use ? size : MOST_BYTES - bytes_in_use;
    Snapshot snapshot = {address, size, .copy = size ? allocate(size) : NULL};
    if (!snapshot.copy)
        return (Snapshot){0};
    bytes_in_use += size;
    if (is_readable)
        memcpy(snapshot.copy, address, size);
    else if (!copy_from_app(snapshot.copy, address, size))
        snapshot_drop(&snapshot);
    return snapshot;
}

static bool is_unmapped(const char *address, size_t size)
{
    size_t before = (uintptr_t)address % PAGE_BYTES;
    return msync((void *)(address - before), before + size, MS_ASYNC) != 0;
}

bool snapshot_find_change(const Snapshot *snapshot, size_t *offset)
{
    static char copied[PIECE_BYTES];
    for (size_t done = 0; snapshot->copy && done < snapshot->size; done += PIECE_BYTES) {
        size_t size = snapshot->size - done < PIECE_BYTES ? snapshot->size - done : PIECE_BYTES;
        *offset = done;
        const char *piece = snapshot->stays_mapped ? snapshot->address + done : copied;
        if (!snapshot->stays_mapped && !copy_from_app(copied, snapshot->address + done, size))
            return is_unmapped(snapshot->address + done, size);
        if (memcmp(piece, snapshot->copy + done, size) == 0)
            continue;
        while (*offset + 1 < done + size && piece[*offset - done] == snapshot->copy[*offset])
            ++*offset;
        return true;
    }
    return false;
}

void snapshot_drop(Snapshot *snapshot)
{
    if (snapshot->size < SMALLEST_MAPPED)
        free(snapshot->copy);
    else
        munmap(snapshot->copy, snapshot->size);
    bytes_in_use -= snapshot->size;
    *snapshot = (Snapshot){0};
}

bool ranges_overlap(const void *first, size_t first_size, const void *second, size_t second_size)
{
    uintptr_t a = (uintptr_t)first, b = (uintptr_t)second;
    return first_size && second_size && (a < b ? b - a < first_size : a - b < second_size);
}
