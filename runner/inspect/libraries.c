#include "inspect/libraries.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>

enum { MOST_OBJECTS = 1000 };

/* An object is a program or a library that has been found. */
typedef struct Object {
    const char *name, *path;
    BinaryFacts facts;
    const struct Object *parent;
} Object;

typedef LIST(const Object *) Objects;

Words cached_libraries(Arena *arena, const char *patterns)
{
    static const char magic[] = "glibc-ld.so.cache1.1";
    enum { HEADER_BYTES = 48 };
    struct {
        uint32_t flags, name, path, unused[3];
    } entry;
    SCOPED_ARENA(scratch);
    Buffer file = file_part(&scratch, "/etc/ld.so.cache", 0, 64 << 20);
    const char *cache = memmem(file.items, file.count, magic, strlen(magic));
    size_t size = cache ? file.count - (size_t)(cache - file.items) : 0;
    uint32_t count = 0;
    if (size >= HEADER_BYTES)
        memcpy(&count, cache + strlen(magic), sizeof count);
    Words paths = {0};
    for (size_t at = HEADER_BYTES; count-- && at + sizeof entry <= size; at += sizeof entry) {
        memcpy(&entry, cache + at, sizeof entry);
        if (entry.name < size && entry.path < size && matches_any(patterns, cache + entry.name))
            words_add(arena, &paths, text_copy(arena, cache + entry.path));
    }
    return paths;
}

static Words directories_in(Arena *arena, const LibrarySearch *search, const char *list,
                            const char *owner)
{
    const char *origin = path_directory(arena, path_real(arena, owner));
    Words directories = text_split(arena, list ? list : "", ":");
    FOR_EACH (directory, directories) {
        *directory = text_replace(arena, text_replace(arena, *directory, "${ORIGIN}", origin),
                                  "$ORIGIN", origin);
        if (**directory != '/')
            *directory = path_absolute(arena, path_join(arena, search->directory, *directory));
    }
    return directories;
}

Words library_directories(Arena *arena, const LibrarySearch *search)
{
    return directories_in(arena, search, search->library_path, search->program);
}

static Words candidates(Arena *arena, const LibrarySearch *search, const Object *user,
                        const char *name)
{
    if (strchr(name, '/'))
        return directories_in(arena, search, name, user->path);
    Words paths = {0};
    for (const Object *object = user; object && !user->facts.runpath; object = object->parent)
        words_extend(arena, &paths,
                     directories_in(arena, search, object->facts.rpath, object->path));
    words_extend(arena, &paths, library_directories(arena, search));
    words_extend(arena, &paths, directories_in(arena, search, user->facts.runpath, user->path));
    FOR_EACH (path, paths)
        *path = path_join(arena, *path, name);
    words_extend(arena, &paths, cached_libraries(arena, glob_escape(arena, name)));
    Words usual = paths_matching(arena, "/usr/lib/*-linux-gnu*");
    words_extend(arena, &usual, text_split(arena, "/lib64 /usr/lib64 /lib /usr/lib", " "));
    FOR_EACH (directory, usual)
        words_add(arena, &paths, path_join(arena, *directory, name));
    return paths;
}

static Object *new_object(Arena *arena, const char *name, const char *path, const Object *parent)
{
    Object *object = arena_alloc(arena, sizeof *object);
    *object = (Object){name, path, binary_facts(arena, path), parent};
    return object;
}

static const Object *load(Arena *arena, const LibrarySearch *search, const Object *user,
                          const char *name)
{
    const char *wanted = user->facts.format == BINARY_ELF ? user->facts.architecture : NULL;
    FOR_EACH (path, candidates(arena, search, user, name)) {
        const Object *object = is_file(*path) ? new_object(arena, name, *path, user) : NULL;
        if (object && object->facts.format == BINARY_ELF &&
            (wanted ? text_equal(object->facts.architecture, wanted) : object->facts.runs_here))
            return object;
    }
    return NULL;
}

const char *find_library(Arena *arena, const LibrarySearch *search, const char *name)
{
    const Object *found = load(arena, search, new_object(arena, "", search->program, NULL), name);
    return found ? found->path : NULL;
}

static const Object *object_named(Objects objects, const char *name)
{
    FOR_EACH (object, objects)
        if (text_equal((*object)->name, name))
            return *object;
    return NULL;
}

/* A library with no versions at all is accepted, since the loader only warns of it. */
static void add_missing_versions(Arena *arena, Objects objects, const Object *user, Words *missing)
{
    FOR_EACH (needed, user->facts.needed_versions) {
        const Object *library = object_named(objects, needed->library);
        if (library && library->facts.defined_versions.count &&
            !words_contain(library->facts.defined_versions, needed->version))
            words_add_once(arena, missing,
                           text_format(arena, "%s with %s", needed->library, needed->version));
    }
}

Words missing_libraries(Arena *arena, const LibrarySearch *search)
{
    Words missing = {0};
    Objects objects = {0};
    *LIST_ADD(arena, &objects) = new_object(arena, "", search->program, NULL);
    for (size_t i = 0; i < objects.count && i < MOST_OBJECTS; i++) {
        const Object *user = objects.items[i];
        if (user->facts.format != BINARY_ELF)
            continue;
        FOR_EACH (name, user->facts.needed) {
            if (object_named(objects, *name) || words_contain(missing, *name))
                continue;
            const Object *library = load(arena, search, user, *name);
            if (library)
                *LIST_ADD(arena, &objects) = library;
            else
                words_add(arena, &missing, *name);
        }
        add_missing_versions(arena, objects, user, &missing);
    }
    return missing;
}
