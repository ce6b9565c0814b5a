#include "batch/work_units.h"

#include "archive/archive.h"
#include "base/access.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/index.h"
#include "base/path.h"
#include "batch/entry_kind.h"
#include "bundle/saved.h"
#include "task/catalog.h"
#include "task/folding_directory.h"
#include "task/folding_files.h"
#include "task/task_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED_IN_WARNING = 20 };

typedef struct {
    Arena *arena;
    Index visited;    /* This holds real paths, because links may lead in circles. */
    Index given;      /* This holds the real paths of what the user named. */
    const char *root; /* This is the given path that is being searched. */
    WorkUnits *units;
    Words skipped;
} Finder;

static void add_unit(Finder *finder, const char *path, const char *name, const char *real)
{
    *LIST_ADD(finder->arena, finder->units) = (WorkUnit){
        .name = text_copy(finder->arena, *name ? name : path_name(real)),
        .path = text_copy(finder->arena, path),
        .is_behind_link = !path_is_below(real, finder->root) && !index_find(&finder->given, real)};
}

/* `name` is "" for a path that the user gave. Inside a work unit only further work units are looked
 * for, and other files get no warning. */
static void visit(Finder *finder, const char *path, const char *name, bool is_in_unit)
{
    SCOPED_ARENA(scratch);
    EntryKind kind = entry_kind(path, !*name);
    if (kind == ENTRY_UNKNOWN && !is_in_unit)
        words_add(finder->arena, &finder->skipped, text_copy(finder->arena, path));
    if (kind == ENTRY_UNKNOWN || kind == ENTRY_NO_WORK_UNIT ||
        (kind == ENTRY_DAMAGED_WORK_UNIT && is_in_unit && !is_directory(path)))
        return;
    const char *real = path_real(finder->arena, path);
    if (!index_add(finder->arena, &finder->visited, real, real))
        return;
    if (kind != ENTRY_FOLDER)
        add_unit(finder, path, name, real);
    bool holds_unit_files = is_in_unit || kind != ENTRY_FOLDER;
    FOR_EACH (entry, directory_names(&scratch, path)) {
        const char *inner = path_join(&scratch, path, *entry);
        /* A work unit's link to a plain folder is not followed, because it may lead anywhere, even
         * to the root directory. */
        bool belongs_to_unit = (kind == ENTRY_WORK_UNIT && is_part_of_work_unit(*entry)) ||
                               (holds_unit_files && is_symbolic_link(inner) &&
                                entry_kind(inner, false) == ENTRY_FOLDER);
        if (!belongs_to_unit)
            visit(finder, inner, *name ? path_join(&scratch, name, *entry) : *entry,
                  holds_unit_files);
    }
}

static void add_unsaved_unit(Finder *finder, const char *folder)
{
    const char *real = path_real(finder->arena, folder);
    if (index_add(finder->arena, &finder->visited, real, real))
        *LIST_ADD(finder->arena, finder->units) =
            (WorkUnit){.name = path_name(real), .path = folder, .is_unsaved = true};
}

/* A unit that the client is done with may be deleted at any moment, so it is left out. */
static bool add_units_of_client(Finder *finder, const char *client, Words *warnings, Error *error)
{
    Arena *arena = finder->arena;
    Catalog catalog;
    if (!catalog_load(arena, client, &catalog, error))
        return false;
    FOR_EACH (task, catalog.tasks) {
        const char *input = task_find_file(task, ROLE_INPUT, UNIT_INPUT_FILE)->source;
        if (task->state == STATE_RUNNABLE && *input)
            add_unsaved_unit(finder, path_directory(arena, input));
        else
            words_format(arena, warnings, "passed over unit %s, which the client would not run now",
                         task->name);
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    const WorkUnit *left = a, *right = b;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->path, right->path);
}

static void make_names_unique(Arena *arena, WorkUnits *units)
{
    LIST_SORT(*units, by_name);
    const char *previous = NULL;
    size_t alike = 0;
    FOR_EACH (unit, *units) {
        alike = previous && text_equal(previous, unit->name) ? alike + 1 : 1;
        previous = unit->name;
        if (alike > 1) /* No real path has two slashes in a row, so the new name is free. */
            unit->name = text_format(arena, "%s//%zu", unit->name, alike);
    }
}

/* A name in Latin-1 can read the same as another in UTF-8. The one in UTF-8 then keeps its name as
 * its title, and the other gets a number. */
static void give_titles(Arena *arena, WorkUnits *units)
{
    SCOPED_ARENA(scratch);
    Index taken = {0};
    FOR_EACH (unit, *units)
        index_add(&scratch, &taken, unit->name, unit);
    FOR_EACH (unit, *units) {
        const char *plain = unit->title = as_utf8(arena, unit->name);
        for (size_t number = 2;; number++) {
            index_add(&scratch, &taken, unit->title, unit);
            if (index_find(&taken, unit->title) == unit)
                break;
            unit->title = text_format(arena, "%s//%zu", plain, number);
        }
    }
}

static const char *skipped_text(Arena *arena, Words paths)
{
    size_t more = paths.count > MOST_NAMED_IN_WARNING ? paths.count - MOST_NAMED_IN_WARNING : 0;
    paths.count -= more;
    return text_format(arena, "passed over what is not a work unit: %s%s",
                       words_join(arena, paths, ", "),
                       more ? text_format(arena, ", and %zu more", more) : "");
}

bool find_work_units(Arena *arena, Words paths, WorkUnits *units, Words *warnings, Error *error)
{
    Finder finder = {.arena = arena, .units = units};
    paths = words_copy(arena, paths);
    FOR_EACH (path, paths) {
        if (!path_exists(*path))
            return FAIL(error, CAUSE_MISSING_INPUT, "cannot find %s", *path);
        if (text_equal(path_name(*path), TASK_FILE))
            *path = path_directory(arena, *path);
        index_add(arena, &finder.given, path_real(arena, *path), *path);
    }
    FOR_EACH (path, paths) {
        size_t units_before = units->count;
        finder.root = path_real(arena, *path);
        bool was_searched = index_find(&finder.visited, finder.root);
        if (is_directory(*path) && !is_saved_work_unit(*path) &&
            is_file(path_join(arena, *path, UNIT_INPUT_FILE)))
            add_unsaved_unit(&finder, *path);
        else if (!folding_directory_at(arena, *path))
            visit(&finder, *path, "", false);
        else if (!add_units_of_client(&finder, *path, warnings, error))
            return false;
        if (!was_searched && units->count == units_before)
            words_format(arena, warnings, "found no saved work unit in %s", *path);
    }
    if (!units->count)
        return FAIL(error, CAUSE_MISSING_INPUT,
                    "found no saved work unit in %s; `boinc-replay capture` makes them",
                    words_join(arena, paths, ", "));
    if (finder.skipped.count)
        words_add(arena, warnings, skipped_text(arena, finder.skipped));
    make_names_unique(arena, units);
    give_titles(arena, units);
    return true;
}

bool explain_damaged_work_unit(const char *path, Error *error)
{
    size_t count;
    if (!check_access(path, error) ||
        (is_archive_file(path) && !archive_count_files(path, TASK_FILE, &count, error)))
        return false;
    return FAIL(error, CAUSE_BAD_INPUT, "%s is not a saved work unit: %s", path,
                is_file(path) && !is_archive_file(path)
                    ? "it is not a whole tar, zip or 7z archive"
                    : "no task.xml, spelled just so, can be read in it");
}

/* This is FNV-1a. It assigns work units to shards, so it must never change. */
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
    /* Without this mixing, names that differ only at the end would cluster in a few shards. */
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    return (long)((hash >> 32) % (uint64_t)shards) + 1;
}

const char *digest_of_names(Arena *arena, WorkUnits units)
{
    uint64_t hash = hash_start;
    FOR_EACH (unit, units)
        hash = hash_more(hash, unit->name);
    return text_format(arena, "%016" PRIx64, hash);
}

const char *first_release_fingerprint(Arena *arena, const char *path)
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
