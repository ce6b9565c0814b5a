#include "replay/out_directory.h"

#include "base/destination.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "task/unit_folder.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char *topmost_missing(Arena *arena, const char *path)
{
    const char *missing = NULL;
    for (; !path_exists(path) && !text_equal(path, missing); path = path_directory(arena, path))
        missing = path;
    return missing;
}

/* We never write into a client's directory or a saved work unit, even if that is the working
 * directory. The home directory is checked too, because that of the user "boinc" is the
 * client's. */
static const char *replays_folder(Arena *arena, Error *error)
{
    const char *home = getenv("HOME");
    const char *choices[] = {"replays",
                             is_empty(home) ? "replays" : path_join(arena, home, "replays")};
    FOR_EACH_ROW (choice, choices)
        if (!client_directory_around(arena, *choice) && !saved_work_unit_around(arena, *choice))
            return path_resolved(arena, *choice);
    error_set(error, CAUSE_USAGE,
              "there is no place for the run: the BOINC client's directory and saved work units "
              "are only read, and both ./replays and ~/replays would be in one; name another with "
              "--out, as in --out /var/tmp/replay");
    return NULL;
}

static const char *make_dated_directory(Arena *arena, const char *folder, const char *label,
                                        Error *error)
{
    char moment[32];
    struct tm local;
    strftime(moment, sizeof moment, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &local));
    const char *safe = safe_file_name(arena, label, 60);
    if (!make_directories(folder, 0777, error))
        return NULL;
    for (int suffix = 0;; suffix = suffix ? suffix + 1 : getpid()) {
        const char *path = text_format(arena, "%s/%s-%s%s", folder, moment, safe,
                                       suffix ? text_format(arena, "-%d", suffix) : "");
        if (make_new_directory(path, 0777, error))
            return path;
        if (errno != EEXIST)
            return NULL;
    }
}

static bool make_default(Arena *arena, const char *label, OutDirectory *directory, Error *error)
{
    const char *folder = replays_folder(arena, error);
    if (!folder)
        return false;
    const char *made = topmost_missing(arena, folder);
    directory->path = make_dated_directory(arena, folder, label, error);
    directory->topmost_made = made ? made : directory->path;
    return directory->path;
}

static bool make_named(Arena *arena, const char *out, OutDirectory *directory, Error *error)
{
    if (!destination_folder(arena, "--out", out, &directory->path, error))
        return false;
    directory->topmost_made = topmost_missing(arena, directory->path);
    return !directory->topmost_made || make_directories(directory->path, 0777, error);
}

bool out_directory_open(Arena *arena, const char *out, const char *label, const DirectoryKind *kind,
                        OutDirectory *directory, Error *error)
{
    *directory = NO_OUT_DIRECTORY;
    return (out ? make_named(arena, out, directory, error)
                : make_default(arena, label, directory, error)) &&
           directory_claim(directory->path, kind, &directory->lock, error);
}

void out_directory_give_up(OutDirectory *directory)
{
    SCOPED_ARENA(scratch);
    const char *path = directory->path, *topmost = directory->topmost_made;
    out_directory_close(directory);
    remove_file(path_join(&scratch, path, MARK_FILE));
    /* Parents are removed only while they are empty, since another run may have started in them. */
    while (topmost && starts_with(path, topmost) && remove_empty_directory(path))
        path = path_directory(&scratch, path);
}

void out_directory_close(OutDirectory *directory)
{
    close_descriptor(&directory->lock);
}
