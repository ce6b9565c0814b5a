#include "bundle/saved.h"

#include "base/path.h"
#include "bundle/archive.h"
#include "task/task_file.h"

#include <stdlib.h>

static bool is_task_file(const char *path)
{
    return text_equal(path_name(path), TASK_FILE);
}

bool is_saved_work_unit(const char *path)
{
    SCOPED_ARENA(scratch);
    if (is_directory(path))
        return path_exists(path_join(&scratch, path, TASK_FILE));
    return is_task_file(path) || archive_may_hold(path, TASK_FILE);
}

/* An archive may have the folder itself at its top, or only what is in it. */
static const char *folder_inside(Arena *arena, const char *unpacked)
{
    Words names = directory_names(arena, unpacked);
    FOR_EACH (name, names) {
        const char *inner = path_join(arena, unpacked, *name);
        if (!words_contain(names, TASK_FILE) && path_exists(path_join(arena, inner, TASK_FILE)))
            return inner;
    }
    return unpacked;
}

static bool unpack(Arena *arena, const char *archive, const char **unpacked, Error *error)
{
    const char *temporary = getenv("TMPDIR");
    char *folder =
        text_format(arena, "%s/boinc-replay-XXXXXX", is_empty(temporary) ? "/tmp" : temporary);
    if (!mkdtemp(folder))
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot create %s", folder);
    *unpacked = folder;
    return archive_unpack(archive, folder, error);
}

bool saved_work_unit_open(Arena *arena, const char *path, Task *task, const char **unpacked,
                          Error *error)
{
    const char *folder = is_task_file(path) ? path_directory(arena, path) : path;
    bool is_archive = !is_directory(folder);
    if (is_archive) {
        if (!unpack(arena, path, unpacked, error))
            return false;
        folder = folder_inside(arena, *unpacked);
    }
    if (!task_file_read(arena, path_join(arena, folder, TASK_FILE), task, error))
        return is_archive &&
               FAIL(error, error->cause, "in %s: %s", path,
                    text_replace(arena, error->text, path_join(arena, folder, ""), ""));
    if (is_directory(path_join(arena, folder, "expected")))
        words_add(arena, &task->warnings, "the results were not compared with those in expected/");
    return true;
}
