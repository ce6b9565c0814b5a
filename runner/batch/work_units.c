#include "batch/work_units.h"

#include "archive/archive.h"
#include "base/file.h"
#include "base/index.h"
#include "base/journal.h"
#include "base/path.h"
#include "task/task_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    Index visited; /* real paths, since links may lead in circles */
    WorkUnits *units;
} Finder;

static bool is_new(Finder *finder, const char *path)
{
    const char *real = path_real(finder->arena, path);
    index_add(finder->arena, &finder->visited, real, real);
    return index_find(&finder->visited, real) == real;
}

static bool holds(Arena *scratch, const char *folder, const char *name)
{
    return path_exists(path_join(scratch, folder, name));
}

/* `name` is "" for a path that the user gave. */
static void visit(Finder *finder, const char *path, const char *name)
{
    SCOPED_ARENA(scratch);
    bool is_folder = is_directory(path);
    /* The output of an earlier run or batch is no part of a test set. */
    if (*name && is_folder &&
        (holds(&scratch, path, JOURNAL_FILE) || holds(&scratch, path, "run.json")))
        return;
    bool is_unit = is_folder ? holds(&scratch, path, TASK_FILE) || holds(&scratch, path, "files") ||
                                   access(path, R_OK | X_OK) != 0
                             : !*name || matches_any(ARCHIVE_NAMES, name) ||
                                   (!is_file(path) && is_symbolic_link(path));
    if ((!is_folder && !is_unit) || !is_new(finder, path))
        return;
    if (is_unit) {
        *LIST_ADD(finder->arena, finder->units) = (WorkUnit){
            text_copy(finder->arena, *name ? name : path_name(path_real(&scratch, path))),
            text_copy(finder->arena, path)};
        return;
    }
    Words entries = directory_names(&scratch, path);
    FOR_EACH (entry, entries)
        if (**entry != '.')
            visit(finder, path_join(&scratch, path, *entry),
                  *name ? path_join(&scratch, name, *entry) : *entry);
}

static int by_name(const void *a, const void *b)
{
    const WorkUnit *left = a, *right = b;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->path, right->path);
}

bool find_work_units(Arena *arena, Words paths, WorkUnits *units, Error *error)
{
    FOR_EACH (path, paths)
        if (!path_exists(*path))
            return FAIL(error, CAUSE_MISSING_INPUT, "cannot find %s", *path);
    Finder finder = {.arena = arena, .units = units};
    FOR_EACH (path, paths)
        visit(&finder,
              text_equal(path_name(*path), TASK_FILE) ? path_directory(arena, *path) : *path, "");
    if (!units->count)
        return FAIL(error, CAUSE_MISSING_INPUT,
                    "found no saved work unit in %s; `boinc-replay capture` makes them",
                    words_join(arena, paths, ", "));
    qsort(units->items, units->count, sizeof(WorkUnit), by_name);
    const char *previous = NULL;
    size_t alike = 0;
    FOR_EACH (unit, *units) {
        alike = previous && text_equal(previous, unit->name) ? alike + 1 : 1;
        previous = unit->name;
        if (alike > 1) /* no path has two slashes in a row */
            unit->name = text_format(arena, "%s//%zu", unit->name, alike);
    }
    return true;
}

/* FNV-1a. Shards go by it, so it must never change. */
static uint64_t hash_more(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    while (*text++);
    return hash;
}

static const uint64_t hash_start = 0xcbf29ce484222325;

long shard_of(const WorkUnit *unit, long shards)
{
    uint64_t hash = hash_more(hash_start, unit->name);
    hash = (hash ^ hash >> 32) *
           0x9e3779b97f4a7c15; /* or names that differ at the end would cluster */
    return (long)((hash >> 32) % (uint64_t)shards) + 1;
}

const char *digest_of_names(Arena *arena, WorkUnits units)
{
    uint64_t hash = hash_start;
    FOR_EACH (unit, units)
        hash = hash_more(hash, unit->name);
    return text_format(arena, "%016" PRIx64, hash);
}

const char *work_unit_fingerprint(Arena *arena, const char *path)
{
    SCOPED_ARENA(scratch);
    uint64_t hash = hash_start;
    Words names = tree_names(&scratch, path);
    words_add(&scratch, &names, "");
    FOR_EACH (name, names) {
        FileStamp stamp = file_stamp(**name ? path_join(&scratch, path, *name) : path);
        hash = hash_more(hash, text_format(&scratch, "%s %" PRId64 " %" PRId64, *name, stamp.size,
                                           stamp.modified_ns));
    }
    return text_format(arena, "%016" PRIx64, hash);
}
