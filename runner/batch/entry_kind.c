#include "batch/entry_kind.h"

#include "archive/archive.h"
#include "base/file.h"
#include "base/path.h"
#include "bundle/saved.h"
#include "experiment/directory_kind.h"
#include "task/task_file.h"

#include <string.h>
#include <unistd.h>

/* These patterns are matched against names in lower case. */
#define UNREADABLE_ARCHIVE_NAMES "*.rar|*.tar.*|*.tgz.*|*.zip.*|*.7z.*|*.z[0-9][0-9]|*.cab|*.tar *"
#define PARTIAL_DOWNLOAD_NAMES "*.part|*.partial|*.crdownload|*.download|*.filepart|*.opdownload"
#define CHECKSUM_NAMES "*.md5|*.sha1|*.sha256|*.sha512|*.sig|*.asc|md5sums*|sha*sums*"
#define DOCUMENT_NAMES "readme*|licen[cs]e*|copying*|changelog*|*.md"
#define SYSTEM_FOLDER_NAMES                                                                        \
    ".git|.hg|.svn|__macosx|lost+found|.trash|.trash-*|.trashes|$recycle.bin|.snapshot|.zfs|"      \
    ".spotlight-v100|.fseventsd|system volume information|" UNIQUE_NAME_PREFIX "*"

/* Looks for a name such as Task.xml, or the task.xml.txt that an editor on Windows saves. */
static bool holds_misnamed_task_file(const char *folder)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (name, directory_names(&scratch, folder)) {
        const char *lower = text_lower(&scratch, *name);
        if (text_equal(lower, TASK_FILE) ||
            (matches_any("task.xml*|task *.xml", lower) && !is_desktop_clutter(*name) &&
             strstr(file_head(&scratch, path_join(&scratch, folder, *name), 4096), "<replay_task")))
            return true;
    }
    return false;
}

static EntryKind folder_kind(const char *path, const char *name, bool was_named)
{
    SCOPED_ARENA(scratch);
    bool has_task = path_exists(path_join(&scratch, path, TASK_FILE)),
         has_files = path_exists(path_join(&scratch, path, "files"));
    /* Our output never has files/. A folder with one is searched even if it looks like our
     * output, because someone may have copied a run's files into a work unit. */
    if (!was_named &&
        (matches_any(SYSTEM_FOLDER_NAMES, name) || (!has_files && directory_is_our_output(path))))
        return ENTRY_NO_WORK_UNIT;
    if (has_task)
        return ENTRY_WORK_UNIT;
    return has_files || access(path, R_OK | X_OK) != 0 || holds_misnamed_task_file(path)
               ? ENTRY_DAMAGED_WORK_UNIT
               : ENTRY_FOLDER;
}

/* An office document is a zip file too, so a zip file counts only if it cannot be read. */
static bool is_archive_by_content(const char *path)
{
    SCOPED_ARENA(scratch);
    size_t count;
    if (starts_with(file_head(&scratch, path, 8), "Rar!\x1a\x07"))
        return true;
    return is_archive_file(path) && (!text_equal(packing_suffix(path), ".zip") ||
                                     !archive_count_files(path, TASK_FILE, &count, IGNORED_ERROR));
}

static EntryKind file_kind(const char *path, const char *name, bool was_named)
{
    if (is_packed(path) && is_saved_work_unit(path))
        return ENTRY_WORK_UNIT;
    if (!was_named &&
        (is_desktop_clutter(path) || matches_any(CHECKSUM_NAMES "|" MARK_FILE "*", name)))
        return ENTRY_NO_WORK_UNIT;
    if (was_named || (is_symbolic_link(path) && !is_file(path)) || is_archive_by_content(path) ||
        matches_any(READABLE_ARCHIVE_NAMES "|" UNREADABLE_ARCHIVE_NAMES "|" PARTIAL_DOWNLOAD_NAMES,
                    name))
        return ENTRY_DAMAGED_WORK_UNIT;
    return matches_any(DOCUMENT_NAMES, name) ? ENTRY_NO_WORK_UNIT : ENTRY_UNKNOWN;
}

EntryKind entry_kind(const char *path, bool was_named)
{
    SCOPED_ARENA(scratch);
    const char *name = text_lower(&scratch, path_name(path));
    return (is_directory(path) ? folder_kind : file_kind)(path, name, was_named);
}
