#include "slot/shared_inputs.h"

#include "base/copy.h"
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "slot/stage.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_SHARED_BYTES = 1 << 20, MOST_IDLE_COPIES = 16 };

/* Every copy is given this time, so that any write to it shows. */
static const struct timespec untouched = {1000000000, 0};

bool is_worth_sharing(const char *path)
{
    return file_stamp(path).size >= SMALLEST_SHARED_BYTES;
}

static bool is_untouched(const char *path)
{
    return file_stamp(path).modified_ns == untouched.tv_sec * 1000000000LL;
}

static const char *entry(Arena *arena, const char *folder, const char *kind, const char *name)
{
    return text_format(arena, "%s/%s/%s", folder, kind, name);
}

typedef struct {
    const char *path;
    double since;
} IdleCopy;

static int newest_first(const void *a, const void *b)
{
    double left = ((const IdleCopy *)a)->since, right = ((const IdleCopy *)b)->since;
    return (left < right) - (left > right);
}

/* Gives the number of copies that are in use. A copy's change time is that of its last link or
 * unlink. */
static size_t drop_longest_idle(Arena *scratch, const char *folder)
{
    Words names = directory_names(scratch, path_join(scratch, folder, "copies"));
    LIST(IdleCopy) idle = {0};
    FOR_EACH (name, names) {
        struct stat status;
        const char *path = entry(scratch, folder, "copies", *name);
        if (stat(path, &status) == 0 && status.st_nlink == 1)
            *LIST_ADD(scratch, &idle) = (IdleCopy){path, (double)status.st_ctim.tv_sec +
                                                             (double)status.st_ctim.tv_nsec / 1e9};
    }
    LIST_SORT(idle, newest_first);
    for (size_t i = MOST_IDLE_COPIES - 1; i < idle.count; i++)
        remove_file(idle.items[i].path);
    return names.count - idle.count;
}

/* Saved work units keep their copies in use for good. Looking at all copies for each new one would
 * take quadratic time. So the more copies there are, the more additions pass between two looks. */
static bool make_room(const char *folder, Error *error)
{
    enum { COPIES_PER_SKIPPED_LOOK = 32 };
    SCOPED_ARENA(scratch);
    const char *counter = path_join(&scratch, folder, "looks-to-skip");
    long to_skip = strtol(file_head(&scratch, counter, 32), NULL, 10) - 1;
    if (to_skip < 0)
        to_skip = (long)drop_longest_idle(&scratch, folder) / COPIES_PER_SKIPPED_LOOK;
    return file_write(counter, text_format(&scratch, "%ld", to_skip), 0666, error);
}

static bool add_copy(Arena *arena, const char *folder, const TaskFile *file, const char **md5,
                     Error *error)
{
    const char *partial = entry(arena, folder, "copies", "partial");
    remove_file(partial);
    if (!make_room(folder, error) || !make_parent_directories(partial, 0777, error) ||
        !file_copy(file->source, partial, staged_mode(file), error) ||
        !file_md5(arena, partial, md5, error)) {
        remove_file(partial);
        return false;
    }
    file_set_time(partial, untouched);
    return move_path(partial, entry(arena, folder, "copies", *md5), MOVE_REPLACING, error);
}

/* A source that was seen before is recognised by its inode. Another source that states the same MD5
 * is compared with the copy once, since it may state it wrongly. */
static bool find_or_add(Arena *arena, const char *folder, const TaskFile *file, const char **md5,
                        Error *error)
{
    struct stat status = {0};
    stat(file->source, &status);
    const char *note = entry(arena, folder, "sources",
                             text_format(arena, "%lx-%lx-%lx-%lx.%lx", (long)status.st_dev,
                                         (long)status.st_ino, (long)status.st_size,
                                         (long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
    *md5 = file_head(arena, note, 32);
    if (**md5 && is_untouched(entry(arena, folder, "copies", *md5)))
        return true;
    *md5 = text_lower(arena, file->md5);
    const char *copy = entry(arena, folder, "copies", *md5);
    bool is_there = strlen(*md5) == 32 && !strchr(*md5, '/') && is_untouched(copy) &&
                    same_content(file->source, copy);
    return (is_there || add_copy(arena, folder, file, md5, error)) &&
           make_parent_directories(note, 0777, error) && file_write(note, *md5, 0666, error);
}

bool shared_input_take(Arena *arena, const char *folder, TaskFile *file, const char *target,
                       const char **md5, Error *error)
{
    if (!make_directories(folder, 0777, error))
        return false;
    AUTO_CLOSE int lock =
        file_open(path_join(arena, folder, "lock"), O_RDWR | O_CREAT, 0666, error);
    if (lock < 0 || flock(lock, LOCK_EX) != 0)
        return file_copy(file->source, target, staged_mode(file), error) &&
               file_md5(arena, target, md5, error);
    if (!find_or_add(arena, folder, file, md5, error))
        return false;
    /* We recognise the app's process by its program's inode, so each run needs its own copy of
     * that. */
    const char *copy = entry(arena, folder, "copies", *md5);
    bool may_link = !file->main_program && file->executable == (access(copy, X_OK) == 0) &&
                    !path_exists(entry(arena, folder, "written", *md5));
    file->shared_inode = may_link && make_hard_link(copy, target) ? file_stamp(target).inode : 0;
    return file->shared_inode || file_copy(copy, target, staged_mode(file), error);
}

bool shared_inputs_were_changed(const char *folder, const Task *task, const char *project_directory)
{
    SCOPED_ARENA(scratch);
    bool changed = false;
    FOR_EACH (file, task->files) {
        const char *path = path_join(&scratch, project_directory, file->name);
        const char *shared = file_stamp(path).inode == file->shared_inode
                                 ? path
                                 : entry(&scratch, folder, "copies", file->md5);
        if (!file->shared_inode || file_stamp(shared).inode != file->shared_inode ||
            is_untouched(shared))
            continue;
        const char *mark = entry(&scratch, folder, "written", file->md5);
        /* Without the mark, the only cost is that the next run which writes to the file is repeated
         * too. */
        if (make_parent_directories(mark, 0777, IGNORED_ERROR))
            file_write(mark, "", 0666, IGNORED_ERROR);
        changed = true;
    }
    return changed;
}
