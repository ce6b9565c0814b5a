#include "bundle/run_files.h"

#include "base/access.h"
#include "base/copy.h"
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "runtime/runtime.h"
#include "task/client_values.h"
#include "task/folding_files.h"

#include <string.h>

#define LOGS_IN_SLOT "stderr?*.txt|stdout*.txt|*.log|logfile_01-*.txt"

/* A log that is more than twice this long keeps this much of its start and of its end. */
enum { LOG_PART_BYTES = 1 << 20 };

typedef struct {
    const char *folder, *names;
    bool are_logs;
} KeptFiles;

/* A profiler's own report is not among these, because it holds the whole environment in a form that
 * cannot be searched. */
static const KeptFiles kept_files[] = {
    {"results", "*", false},
    {"tool", "tool.log", true},
    {"opencl", "[0-9]*", false},
};

/* The cuts are made at line ends, so that no half of a key is left for the search to miss. */
static bool copy_ends_of_log(const char *from, const char *to, Error *error)
{
    SCOPED_ARENA(scratch);
    Buffer head = file_part(&scratch, from, 0, LOG_PART_BYTES),
           tail = file_part(&scratch, from, file_tail_offset(from, LOG_PART_BYTES), LOG_PART_BYTES);
    const char *head_end = memrchr(head.items, '\n', head.count),
               *tail_start = memchr(tail.items, '\n', tail.count);
    Buffer kept = {0};
    buffer_add(&scratch, &kept, head.items, head_end ? (size_t)(head_end - head.items) + 1 : 0);
    buffer_format(&scratch, &kept, "[boinc-replay left out the middle of this log]");
    if (tail_start)
        buffer_add(&scratch, &kept, tail_start, tail.count - (size_t)(tail_start - tail.items));
    AUTO_CLOSE int file = file_create(to, 0644, error);
    return file >= 0 && (write_all(file, kept.items, kept.count) ||
                         FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", to));
}

typedef struct {
    Scrubber *scrubber;
    const Task *task;
    const char *source, *target;
} RunCopy;

/* The run directory may have come from someone else, who would get any file that a link leads
 * to. */
static bool copy_one(const RunCopy *copy, const char *name, const char *new_name, bool is_log,
                     Error *error)
{
    SCOPED_ARENA(scratch);
    Scrubber *scrubber = copy->scrubber;
    const char *from = path_join(&scratch, copy->source, name),
               *to = path_join(&scratch, copy->target, new_name);
    if (!is_file(from) || !check_stays_inside(from, copy->source, IGNORED_ERROR)) {
        scrubber_note(scrubber, "links and special files of the run were left out: {}", name);
        return true;
    }
    bool is_cut = is_log && file_stamp(from).size > 2 * (int64_t)LOG_PART_BYTES + 1024;
    if (!check_access(from, error) || !make_parent_directories(to, 0777, error) ||
        !(is_cut ? copy_ends_of_log(from, to, error) : file_copy(from, to, 0644, error)))
        return false;
    if (is_cut)
        scrubber_note(scrubber, "only the first and the last megabyte were saved of {}", name);
    if (is_log)
        privacy_learn_file(scrubber->arena, &scrubber->privacy, to);
    return true;
}

static bool copy_from_folder(const RunCopy *copy, const KeptFiles *row, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *folder = path_join(&scratch, copy->source, row->folder);
    FOR_EACH (entry, (row->are_logs ? directory_names : tree_names)(&scratch, folder)) {
        const char *name = path_join(&scratch, row->folder, *entry);
        if (matches_any(row->names, *entry) &&
            !copy_one(copy, name, name, row->are_logs || is_log_name(*entry), error))
            return false;
    }
    return true;
}

static bool copy_kept_files(const RunCopy *copy, Error *error)
{
    SCOPED_ARENA(scratch);
    FOR_EACH_ROW (row, kept_files)
        if (!copy_from_folder(copy, row, error))
            return false;
    const char *slot = path_join(&scratch, "data", task_slot_folder(&scratch, copy->task));
    FOR_EACH (folder, WORDS(&scratch, slot, path_join(&scratch, slot, UNIT_STATE_FOLDER)))
        if (!copy_from_folder(copy, &(KeptFiles){*folder, LOGS_IN_SLOT, true}, error))
            return false;
    FOR_EACH (folder, runtime_folders(&scratch))
        if (!copy_from_folder(copy, &(KeptFiles){*folder, "*.log", true}, error))
            return false;
    /* A run that was cut off has not collected its results. */
    const char *log = path_join(&scratch, slot, copy->task->layout->log_file),
               *kept = main_log(&scratch, copy->task);
    return path_exists(path_join(&scratch, copy->target, kept)) ||
           !path_exists(path_join(&scratch, copy->source, log)) ||
           copy_one(copy, log, kept, true, error);
}

bool copy_failed_run(Scrubber *scrubber, const Task *task, const BugReport *bug, const char *target,
                     Error *error)
{
    SCOPED_ARENA(scratch);
    if (!make_directories(target, 0777, error))
        return false;
    if (bug->folder)
        return copy_kept_files(&(RunCopy){scrubber, task, bug->folder, target}, error);
    const char *log = path_join(&scratch, target, main_log(&scratch, task));
    if (!make_parent_directories(log, 0777, error) ||
        !file_write(log, bug->client_log, 0666, error))
        return false;
    privacy_learn_file(scrubber->arena, &scrubber->privacy, log);
    return true;
}
