#include "experiment/cleanup.h"

#include "base/copy.h"
#include "base/ownership.h"
#include "base/path.h"
#include "base/write.h"
#include "recording/recording.h"
#include "replay/run_directory.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

void remove_run(const char *path)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (name, directory_names(&scratch, path))
        if (starts_with(*name, UNIQUE_NAME_PREFIX))
            remove_tree(path_join(&scratch, path, *name));
    run_directory_discard(&(RunDirectory){.root = path, .topmost_made = path});
}

void remove_run_if_ours(const char *path)
{
    if (run_directory_is_ours(path))
        remove_run(path);
}

void remove_run_inputs(const char *path)
{
    SCOPED_ARENA(scratch);
    remove_tree(path_join(&scratch, path, "data"));
    remove_file(path_join(&scratch, path, "rerun.sh"));
}

void remove_all_but_reports(const char *path)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (name, directory_names(&scratch, path))
        if (!matches_any(MARK_FILE "|" REPORT_FILE "|" TIMELINE_FILE "|tool|" RECORDING_FOLDER,
                         *name))
            remove_tree(path_join(&scratch, path, *name));
}

/* A link, or an older file that was only moved or linked there, is not the trial's own. */
static bool was_made_since(const char *path, struct timespec start)
{
    struct statx status;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
        !S_ISREG(status.stx_mode))
        return false;
    struct statx_timestamp made =
        status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_mtime;
    return made.tv_sec > start.tv_sec ||
           (made.tv_sec == start.tv_sec && made.tv_nsec >= start.tv_nsec);
}

void move_tool_reports_into_run(const ToolPlan *tool, struct timespec start)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (expected, tool->reports) {
        /* A report that was there before belongs to the user. One with a process id in its name is
         * in no trial's way, and could belong to another process. */
        if (expected->old_files.count || strstr(expected->given, "%p"))
            continue;
        FOR_EACH (path, fresh_report_files(&scratch, expected)) {
            Error ignored; /* If the copy fails, the report stays where the user asked for it. */
            if (!path_is_below(*path, tool->directory) && was_made_since(*path, start) &&
                file_copy(*path, path_join(&scratch, tool->directory, path_name(*path)), 0644,
                          &ignored))
                remove_file(path_real(&scratch, *path));
        }
    }
}
