/* A cache is a folder of entries that can be made again. Each is a marked folder, which appears
 * whole or not at all. Any number of processes may use a cache at once, and none ever removes what
 * lacks the mark, or what another is using. */
#pragma once

#include "base/ownership.h"

#include <stdint.h>

typedef struct {
    const char *folder;
    const DirectoryKind *kind;
    uint64_t most_bytes;
} Cache;

/* Gives that folder in our part of the user's cache, or NULL if there is no place for one. */
const char *cache_folder(Arena *arena, const char *name);
/* Gives the entry's folder, or NULL. It stays until `**lock` is closed, or else the arena ends. */
const char *cache_use(Arena *arena, const Cache *cache, const char *name, int **lock);
bool cache_remove(const Cache *cache, const char *name);
/* Makes room for `size` bytes by removing the entries that were used longest ago, and has `fill`
 * write the new one. Gives its folder, or NULL. */
const char *cache_add(Arena *arena, const Cache *cache, const char *name, uint64_t size,
                      bool (*fill)(const void *context, const char *folder), const void *context);

uint64_t tree_bytes(const char *folder);
