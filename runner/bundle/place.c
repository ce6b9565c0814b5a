#include "bundle/place.h"

#include "archive/peek.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "bundle/bug_report.h"
#include "bundle/expected.h"
#include "task/task_file.h"
#include "xml/tree.h"

#include <nettle/sha2.h>

enum { LONGEST_NAME = 200, LONGEST_SHARED_NAME = 150, LONGEST_PROJECT = 80, HASH_BYTES = 6 };

typedef struct {
    const char *name, *project; /* Both are "" unless the path holds a saved work unit. */
    bool has_results, has_failure;
} SavedUnit;

static const char *hash_of(Arena *arena, const char *text)
{
    struct sha256_ctx context;
    uint8_t digest[HASH_BYTES];
    sha256_init(&context);
    sha256_update(&context, strlen(text), (const uint8_t *)text);
    sha256_digest(&context, sizeof digest, digest);
    return text_hex(arena, digest, sizeof digest);
}

enum { PLAIN, WITH_PROJECT, WITH_HASH, NAME_FORMS };

/* Making names safe and short can give two tasks the same name, but they never get the same
 * hash. */
static const char *place_name(Arena *arena, int form, const char *name, const char *project)
{
    if (form == PLAIN)
        return safe_file_name(arena, name, LONGEST_NAME);
    return text_format(arena, "%s@%s", safe_file_name(arena, name, LONGEST_SHARED_NAME),
                       form == WITH_PROJECT ? safe_file_name(arena, project, LONGEST_PROJECT)
                                            : hash_of(arena, path_join(arena, project, name)));
}

/* Only task.xml says which task a folder holds. A link is not followed, because we never put one
 * here. */
static SavedUnit saved_unit_at(Arena *arena, const char *path, bool is_archive,
                               bool asks_for_outcome)
{
    Words names = {0};
    const char *text = is_symbolic_link(path) ? NULL
                       : is_archive
                           ? archive_peek(arena, path, TASK_FILE, asks_for_outcome ? &names : NULL)
                           : file_head(arena, path_join(arena, path, TASK_FILE), XML_LARGEST_FILE);
    const XmlNode *root = !text ? NULL : xml_parse(arena, path, text, strlen(text), IGNORED_ERROR);
    if (!root || !xml_is(root, "replay_task"))
        return (SavedUnit){.name = "", .project = ""};
    SavedUnit unit = {xml_text(arena, xml_child(root, "result"), "name"),
                      xml_text(arena, xml_child(root, "project"), "directory_name"),
                      path_exists(path_join(arena, path, EXPECTED_FOLDER)),
                      path_exists(path_join(arena, path, BUG_REPORT_FILE))};
    unit.has_failure |= words_contain(names, BUG_REPORT_FILE);
    FOR_EACH (name, names)
        unit.has_results |= starts_with(*name, EXPECTED_FOLDER "/");
    return unit;
}

bool place_of_task(Arena *arena, const UnitFolder *out, const Task *task, bool name_is_shared,
                   bool asks_for_outcome, Place *place, Error *error)
{
    const char *project = task->project.directory, *paths[NAME_FORMS];
    bool is_free[NAME_FORMS], is_taken_by_other_task[NAME_FORMS];
    for (int form = PLAIN; form < NAME_FORMS; form++) {
        const char *name = place_name(arena, form, task->name, project);
        const char *path = paths[form] = text_format(
            arena, "%s%s", path_join(arena, out->path, name), out->as_archives ? ".tar.gz" : "");
        SavedUnit existing = saved_unit_at(arena, path, out->as_archives, asks_for_outcome);
        if (text_equal(existing.name, task->name) && text_equal(existing.project, project)) {
            *place = (Place){path, true, existing.has_results, existing.has_failure};
            return true;
        }
        is_free[form] = !path_exists(path);
        /* Some file systems do not tell upper from lower case. */
        is_taken_by_other_task[form] =
            *existing.name &&
            strcasecmp(place_name(arena, form, existing.name, existing.project), name) == 0;
    }
    int chosen = name_is_shared ? WITH_PROJECT : PLAIN;
    chosen = is_taken_by_other_task[chosen] ? WITH_HASH : chosen;
    *place = (Place){.path = paths[chosen]};
    return is_free[chosen] ||
           FAIL(error, CAUSE_USAGE,
                "%s is there already and is not a capture of task %s, so it was left alone",
                place->path, task->name);
}
