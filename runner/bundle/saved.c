#include "bundle/saved.h"

#include "archive/archive.h"
#include "archive/checksums.h"
#include "base/access.h"
#include "base/path.h"
#include "base/temporary.h"
#include "bundle/bug_report.h"
#include "bundle/expected.h"
#include "compare/validator_files.h"
#include "recording/recording.h"
#include "task/folding_directory.h"
#include "task/task_file.h"

#include <string.h>

static bool is_task_file(const char *path)
{
    return text_equal(path_name(path), TASK_FILE);
}

bool is_saved_work_unit(const char *path)
{
    SCOPED_ARENA(scratch);
    if (is_directory(path))
        return path_exists(path_join(&scratch, path, TASK_FILE));
    size_t count = 0;
    if (is_task_file(path) || archive_may_hold(path, TASK_FILE))
        return true;
    if (is_packed(path))
        archive_count_files(path, TASK_FILE, &count, IGNORED_ERROR);
    return count;
}

bool is_part_of_work_unit(const char *name)
{
    return matches_any(TASK_FILE "|files|" EXPECTED_FOLDER "|checkpoint|" VALIDATOR_FOLDER
                                 "|data|results|" FAILED_RUN_FOLDER "|" RECORDING_FOLDER,
                       name);
}

const char *work_unit_inside(Arena *arena, const char *unpacked)
{
    FOR_EACH (name, tree_names(arena, unpacked))
        if (is_task_file(*name) && !is_desktop_clutter(*name))
            return path_directory(arena, path_join(arena, unpacked, *name));
    return unpacked;
}

const char *folder_of_work_unit(Arena *arena, const char *path, const char *unpacked)
{
    if (!path || unpacked)
        return unpacked ? work_unit_inside(arena, unpacked) : NULL;
    const char *folder = is_task_file(path) ? path_directory(arena, path) : path;
    return path_exists(path_join(arena, folder, TASK_FILE)) ? folder : NULL;
}

/* If this file belongs to a work unit other than `folder`, even a damaged one, returns that work
 * unit's path. Otherwise it returns NULL. */
static const char *other_work_unit(Arena *arena, const char *file, const char *folder,
                                   const char *unpacked)
{
    if (path_is_below(file, folder) &&
        is_part_of_work_unit(text_split(arena, file + strlen(folder), "/").items[0]))
        return NULL;
    if (strcasecmp(path_name(file), TASK_FILE) == 0)
        return path_directory(arena, file);
    if (is_packed(file) && is_saved_work_unit(file))
        return file;
    const char *files = strstr(file + strlen(unpacked), "/files/");
    return files && !path_is_below(file, folder) ? text_slice(arena, file, (size_t)(files - file))
                                                 : NULL;
}

/* An archive of several work units is refused, because a pass of the first would be mistaken for a
 * pass of them all. */
static bool check_is_only_work_unit(const char *archive, const char *unpacked, const char *folder,
                                    Error *error)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (name, tree_names(&scratch, unpacked)) {
        const char *file = path_join(&scratch, unpacked, *name);
        const char *other =
            is_desktop_clutter(*name) ? NULL : other_work_unit(&scratch, file, folder, unpacked);
        if (other)
            return FAIL(error, CAUSE_BAD_INPUT,
                        "%s holds several work units, such as .%s and .%s; unpack it, and give the "
                        "folder to `boinc-replay batch`",
                        archive, folder + strlen(unpacked), other + strlen(unpacked));
    }
    return true;
}

/* Links in files/ are followed, because they are the only way for work units to share an input. No
 * other link may lead outside, and neither may any in a run directory, which has its own copies. */
static bool check_links(Arena *arena, const char *folder, const Task *task, Error *error)
{
    bool is_run =
        is_directory(text_format(arena, "%s/data/%s", folder, task->layout->programs_folder));
    FOR_EACH (file, task->files)
        if ((is_run || file->role == ROLE_OUTPUT) &&
            !check_stays_inside(file->source, folder, error))
            return false;
    return check_stays_inside(task->checkpoint.directory, folder, error) &&
           check_tree_stays_inside(path_join(arena, folder, EXPECTED_FOLDER), folder, error) &&
           check_tree_stays_inside(path_join(arena, folder, "results"), folder, error);
}

static bool read_folder(Arena *arena, const char *folder, Task *task, Error *error)
{
    const char *expected = path_join(arena, folder, EXPECTED_FOLDER);
    if (!task_file_read(arena, path_join(arena, folder, TASK_FILE), task, error) ||
        !check_links(arena, folder, task, error) || !checksums_verify(expected, error) ||
        !checksums_verify(path_join(arena, folder, "checkpoint"), error))
        return false;
    if (is_directory(expected))
        task->expected = expected;
    return true;
}

static bool unpack_temporarily(Arena *arena, const char *path, const char *parent,
                               const char **unpacked, Error *error)
{
    return make_temporary_directory(arena, parent, unpacked, error) &&
           archive_unpack(path, *unpacked, error);
}

bool name_archive_in_error(const char *archive, const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    return FAIL(error, error->cause, "in %s: %s", archive,
                text_replace(&scratch, error->text, path_join(&scratch, folder, ""), ""));
}

bool saved_work_unit_open(Arena *arena, const char *path, const char *unpack_in, Task *task,
                          const char **unpacked, Error *error)
{
    const char *folder = is_task_file(path) ? path_directory(arena, path) : path;
    if (is_directory(folder))
        return read_folder(arena, folder, task, error);
    if (!unpack_temporarily(arena, path, unpack_in, unpacked, error))
        return false;
    folder = work_unit_inside(arena, *unpacked);
    if (!check_is_only_work_unit(path, *unpacked, folder, error))
        return false;
    return read_folder(arena, folder, task, error) || name_archive_in_error(path, folder, error);
}

bool unpack_data_directory(Arena *arena, const char **path, const char **unpacked, Error *error)
{
    if (!*path || !is_file(*path) ||
        !(is_packed(*path) || matches_any(READABLE_ARCHIVE_NAMES, *path)))
        return true;
    size_t databases = 0;
    archive_count_files(*path, CLIENT_DATABASE, &databases, IGNORED_ERROR);
    if (databases)
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s holds a Folding@home client's keys, which unpacking would write to the "
                    "disk; unpack it yourself, and name the folder",
                    *path);
    if (!unpack_temporarily(arena, *path, NULL, unpacked, error))
        return false;
    FOR_EACH (name, tree_names(arena, *unpacked)) {
        if (matches_any("client_state*.xml", text_lower(arena, path_name(*name)))) {
            *path = path_directory(arena, path_join(arena, *unpacked, *name));
            return true;
        }
    }
    return FAIL(error, CAUSE_BAD_INPUT, "%s holds no client_state.xml", *path);
}
