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

static Words system_candidates(Arena *arena, const char *name)
{
    Words paths = cached_libraries(arena, glob_escape(arena, name));
    Words usual = paths_matching(arena, "/usr/lib/*-linux-gnu*");
    words_extend(arena, &usual, text_split(arena, "/lib64 /usr/lib64 /lib /usr/lib", " "));
    FOR_EACH (directory, usual)
        words_add(arena, &paths, path_join(arena, *directory, name));
    return paths;
}

static Words candidates(Arena *arena, const LibrarySearch *search, const Object *user,
                        const char *name)
{
    if (*name == '/')
        return WORDS(arena, name);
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
    words_extend(arena, &paths, system_candidates(arena, name));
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

/* Adds all that the objects from number `first` on need, and gives what is missing. */
static Words load_needed(Arena *arena, const LibrarySearch *search, Objects *objects, size_t first)
{
    Words missing = {0};
    for (size_t i = first; i < objects->count && i < MOST_OBJECTS; i++) {
        const Object *user = objects->items[i];
        if (user->facts.format != BINARY_ELF)
            continue;
        FOR_EACH (name, user->facts.needed) {
            if (object_named(*objects, *name) || words_contain(missing, *name))
                continue;
            const Object *library = load(arena, search, user, *name);
            if (library)
                *LIST_ADD(arena, objects) = library;
            else
                words_add(arena, &missing, *name);
        }
        add_missing_versions(arena, *objects, user, &missing);
    }
    return missing;
}

static Words load_program(Arena *arena, const LibrarySearch *search, Objects *objects)
{
    *LIST_ADD(arena, objects) = new_object(arena, "", search->program, NULL);
    return load_needed(arena, search, objects, 0);
}

Words missing_libraries(Arena *arena, const LibrarySearch *search)
{
    return load_program(arena, search, &(Objects){0});
}

Words linked_libraries(Arena *arena, const LibrarySearch *search)
{
    Objects objects = {0};
    Words paths = {0};
    load_program(arena, search, &objects);
    for (size_t i = objects.count - 1; i > 0; i--)
        words_add(arena, &paths, objects.items[i]->path);
    return paths;
}

Words plugin_directories(Arena *arena, const LibrarySearch *search)
{
    BinaryFacts facts = binary_facts(arena, search->program);
    Words directories =
        directories_in(arena, search, facts.runpath ? NULL : facts.rpath, search->program);
    words_extend(arena, &directories, library_directories(arena, search));
    return directories;
}

static const char *other_architecture(Arena *arena, const LibrarySearch *search,
                                      const Object *program, const char *name)
{
    FOR_EACH (path, candidates(arena, search, program, name))
        if (is_file(*path) && binary_facts(arena, *path).format == BINARY_ELF)
            return binary_facts(arena, *path).architecture;
    return NULL;
}

Plugin find_plugin(Arena *arena, const LibrarySearch *search, const char *name)
{
    Objects objects = {0};
    load_program(arena, search, &objects);
    const Object *program = objects.items[0], *found = load(arena, search, program, name);
    if (!found)
        return (Plugin){.other_architecture = other_architecture(arena, search, program, name)};
    *LIST_ADD(arena, &objects) = found;
    Plugin plugin = {.path = found->path};
    plugin.missing = load_needed(arena, search, &objects, objects.count - 1);

    LibrarySearch bare = {"/proc/self/exe", search->directory, NULL};
    Objects alone = {0};
    *LIST_ADD(arena, &alone) = new_object(arena, name, found->path, NULL);
    load_needed(arena, &bare, &alone, 0);
    FOR_EACH (usual, alone) {
        const Object *given = object_named(objects, (*usual)->name);
        if (given && !same_file(given->path, (*usual)->path))
            *LIST_ADD(arena, &plugin.hidden) = (HiddenLibrary){given->name, (*usual)->path};
    }
    return plugin;
}
