#include "bundle/checkpoint.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "slot/checkpoint_copy.h"
#include "task/slot_source.h"

#include <string.h>

/* An app writes its state in several steps, with gaps that are shorter than `settle_seconds`. */
static const double settle_seconds = 0.1, timeout_seconds = 15;

static void add_stamp(Arena *arena, Buffer *stamps, const char *path)
{
    FileStamp stamp = file_stamp(path);
    buffer_add(arena, stamps, (const char *)&stamp, sizeof stamp);
}

/* The log and the API's own files are left out, because they change all the time and no app resumes
 * from them. */
static Buffer stamps_of(Arena *arena, const Task *task)
{
    Buffer stamps = {0};
    Words names = tree_names(arena, task->checkpoint.directory);
    buffer_add(arena, &stamps, "", 0);
    FOR_EACH (name, names)
        if (!starts_with(*name, "boinc_") && !is_log_name(*name) &&
            !matches_any(task->layout->stateless_files, *name))
            add_stamp(arena, &stamps, path_join(arena, task->checkpoint.directory, *name));
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT)
            add_stamp(arena, &stamps, file->source);
    return stamps;
}

static void discard_copy(Arena *arena, const Slot *copy)
{
    remove_tree(copy->directory);
    FOR_EACH (file, copy->task->files)
        if (file->role == ROLE_OUTPUT)
            remove_file(path_join(arena, copy->project_directory, file->name));
}

bool capture_checkpoint(Scrubber *scrubber, const Task *task, const char *folder, Error *error)
{
    SCOPED_ARENA(listing);
    bool had_files = directory_names(&listing, task->checkpoint.directory).count;
    for (double end = monotonic_seconds() + timeout_seconds; monotonic_seconds() < end;) {
        SCOPED_ARENA(scratch);
        Slot copy = {.task = task,
                     .directory = path_join(&scratch, folder, CHECKPOINT_FOLDER),
                     .project_directory = path_join(&scratch, folder, "files")};
        Buffer before = stamps_of(&scratch, task);
        Words left_out = {0};
        bool copied = checkpoint_copy(&scratch, task, copy.directory, copy.project_directory,
                                      &left_out, error);
        if (!copied && error->cause != CAUSE_MISSING_INPUT)
            return false;
        sleep_seconds(settle_seconds);
        Buffer after = stamps_of(&scratch, task);
        if (!slot_is_of_task(task, task->checkpoint.directory) ||
            (had_files && !directory_names(&scratch, task->checkpoint.directory).count))
            return FAIL(error, CAUSE_MISSING_INPUT,
                        "task %s left its slot while its checkpoint was copied", task->name);
        if (before.count == after.count && memcmp(before.items, after.items, after.count) == 0) {
            note_left_out(scrubber, left_out);
            return copied;
        }
        discard_copy(&scratch, &copy);
    }
    return FAIL(
        error, CAUSE_STILL_RUNNING,
        "the files in %s kept changing for %.0f s; suspend the task, or leave out --checkpoint",
        task->checkpoint.directory, timeout_seconds);
}
