#include "base/index.h"

#include <search.h>
#include <string.h>

typedef struct {
    const char *name;
    const void *value;
} Entry;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const Entry *)a)->name, ((const Entry *)b)->name);
}

static void leave_to_arena(void *entry)
{
    (void)entry;
}

static void free_tree(void *root)
{
    tdestroy(*(void **)root, leave_to_arena);
}

bool index_add(Arena *arena, Index *index, const char *name, const void *value)
{
    if (!index->root) {
        index->root = arena_alloc(arena, sizeof *index->root);
        arena_on_release(arena, free_tree, index->root);
    }
    Entry *entry = arena_copy(arena, &(Entry){name, value}, sizeof *entry);
    Entry **found = tsearch(entry, index->root, compare_names);
    if (!found)
        out_of_memory();
    index->count += *found == entry;
    return *found == entry;
}

const void *index_find(const Index *index, const char *name)
{
    Entry **found = index->root ? tfind(&(Entry){.name = name}, index->root, compare_names) : NULL;
    return found ? (*found)->value : NULL;
}
