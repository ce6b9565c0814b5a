#include "bundle/place.h"

#include "archive/peek.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "bundle/expected.h"
#include "task/task_file.h"
#include "xml/tree.h"

#include <nettle/sha2.h>

enum { LONGEST_NAME = 200, LONGEST_SHARED_NAME = 150, LONGEST_PROJECT = 80, HASH_BYTES = 6 };

typedef struct {
    const char *name, *project; /* "" unless it is a saved work unit */
    bool has_results;
} Occupant;

static const char *hash_of(Arena *arena, const char *text)
{
    struct sha256_ctx context;
    uint8_t digest[HASH_BYTES];
    sha256_init(&context);
    sha256_update(&context, strlen(text), (const uint8_t *)text);
    sha256_digest(&context, sizeof digest, digest);
    return text_hex(arena, digest, sizeof digest);
}

enum { PLAIN, WITH_PROJECT, WITH_HASH, SPELLINGS };

/* Taming and shortening can give two tasks the same name, but never the same hash. */
static const char *place_name(Arena *arena, int spelling, const char *name, const char *project)
{
    if (spelling == PLAIN)
        return tame_name(arena, name, LONGEST_NAME);
    return text_format(arena, "%s@%s", tame_name(arena, name, LONGEST_SHARED_NAME),
                       spelling == WITH_PROJECT ? tame_name(arena, project, LONGEST_PROJECT)
                                                : hash_of(arena, path_join(arena, project, name)));
}

/* Only task.xml says whose a folder is. A link leads to something that we did not put here. */
static Occupant occupant_of(Arena *arena, const char *path, bool is_archive, bool asks_for_results)
{
    Words names = {0};
    const char *text = is_symbolic_link(path) ? NULL
                       : is_archive
                           ? archive_peek(arena, path, TASK_FILE, asks_for_results ? &names : NULL)
                           : file_head(arena, path_join(arena, path, TASK_FILE), XML_LARGEST_FILE);
    Error ignored;
    const XmlNode *root = !text ? NULL : xml_parse(arena, path, text, strlen(text), &ignored);
    if (!root || !xml_is(root, "replay_task"))
        return (Occupant){"", "", false};
    Occupant occupant = {xml_text(arena, xml_child(root, "result"), "name"),
                         xml_text(arena, xml_child(root, "project"), "directory_name"),
                         path_exists(path_join(arena, path, EXPECTED_FOLDER))};
    FOR_EACH (name, names)
        occupant.has_results |= starts_with(*name, EXPECTED_FOLDER "/");
    return occupant;
}

bool place_of_task(Arena *arena, const UnitFolder *out, const Task *task, bool has_namesake,
                   bool asks_for_results, Place *place, Error *error)
{
    const char *project = task->project.directory, *paths[SPELLINGS];
    bool is_free[SPELLINGS], is_of_rival[SPELLINGS];
    for (int spelling = PLAIN; spelling < SPELLINGS; spelling++) {
        const char *name = place_name(arena, spelling, task->name, project);
        const char *path = paths[spelling] = text_format(
            arena, "%s%s", path_join(arena, out->path, name), out->as_archives ? ".tar.gz" : "");
        Occupant there = occupant_of(arena, path, out->as_archives, asks_for_results);
        if (text_equal(there.name, task->name) && text_equal(there.project, project)) {
            *place = (Place){path, true, there.has_results};
            return true;
        }
        is_free[spelling] = !path_exists(path);
        /* Some file systems do not tell upper from lower case. */
        is_of_rival[spelling] =
            *there.name &&
            strcasecmp(place_name(arena, spelling, there.name, there.project), name) == 0;
    }
    int chosen = has_namesake ? WITH_PROJECT : PLAIN;
    chosen = is_of_rival[chosen] ? WITH_HASH : chosen;
    *place = (Place){.path = paths[chosen]};
    return is_free[chosen] ||
           FAIL(error, CAUSE_USAGE,
                "%s is there already and is not a capture of task %s, so it was left alone",
                place->path, task->name);
}
