#include "slot/checkpoint_copy.h"

#include "archive/checksums.h"
#include "base/access.h"
#include "base/copy.h"
#include "base/path.h"
#include "base/write.h"
#include "task/secrets.h"
#include "task/slot_files.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const Task *task;
    const char *folder;
    Index entries;
    bool has_replaced_file;
    Words *left_out;
} CheckpointCopy;

Index slot_entries(Arena *arena, const Task *task)
{
    Index entries = {0};
    FOR_EACH (file, task->files)
        if (file->role != ROLE_PROJECT)
            index_add(arena, &entries, slot_entry_name(arena, task, file), file);
    return entries;
}

/* The task's own links are not copied, because the new slot gets fresh ones. That holds too for the
 * link to a file which the user has replaced, although the new file has another name. */
static bool is_link_of_task(const CheckpointCopy *copy, const TaskFile *file, const char *target)
{
    return target && (file || (copy->has_replaced_file && starts_with(target, "../../projects/")));
}

static bool copy_below(const CheckpointCopy *copy, const char *inner, Error *error);

/* No copy of init_data.xml is taken along, as it holds the account key. */
static bool copy_entry(const CheckpointCopy *copy, const char *name, Error *error)
{
    SCOPED_ARENA(scratch);
    const Task *task = copy->task;
    const char *from = path_join(&scratch, task->checkpoint.directory, name),
               *to = path_join(&scratch, copy->folder, name);
    struct stat status;
    if (lstat(from, &status) != 0)
        return FAIL_ERRNO(error, errno == ENOENT ? CAUSE_MISSING_INPUT : CAUSE_BAD_INPUT,
                          "cannot read %s", from);
    if (S_ISDIR(status.st_mode))
        return make_directories(to, 0771, error) &&
               copy_below(copy, path_join(&scratch, name, ""), error);
    const TaskFile *file = index_find(
        &copy->entries, task->client_values
                            ? name_without_secrets(&scratch, &task->client_values->privacy, name)
                            : name);
    const char *target = link_target(&scratch, from);
    if (is_client_file(path_name(name)) || text_equal(name, CHECKSUM_FILE) ||
        starts_with(name, UPLOAD_REQUEST_PREFIX) || (file && file->chosen_by_user) ||
        is_link_of_task(copy, file, target))
        return true;
    if (target || !S_ISREG(status.st_mode)) {
        words_add(copy->arena, copy->left_out, text_copy(copy->arena, name));
        return true;
    }
    return check_access(from, error) &&
           file_copy(from, to, access(from, X_OK) == 0 ? 0755 : 0644, error);
}

/* `inner` is "", or a folder's name with a slash at its end. Access is checked first, because a
 * folder that we may not read would look empty, and the app would resume from a part of its
 * state. */
static bool copy_below(const CheckpointCopy *copy, const char *inner, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *folder = path_join(&scratch, copy->task->checkpoint.directory, inner);
    if (!check_access(folder, error) || !check_access(path_join(&scratch, folder, "."), error))
        return false;
    FOR_EACH (name, directory_names(&scratch, folder))
        if (!copy_entry(copy, text_format(&scratch, "%s%s", inner, *name), error))
            return false;
    return true;
}

bool checkpoint_copy(Arena *arena, const Task *task, const char *folder,
                     const char *project_directory, Words *left_out, Error *error)
{
    CheckpointCopy copy = {arena, task, folder, slot_entries(arena, task), false, left_out};
    FOR_EACH (file, task->files)
        copy.has_replaced_file |= file->chosen_by_user;
    if (!make_directories(folder, 0777, error) || !copy_below(&copy, "", error))
        return false;
    FOR_EACH (file, task->files) {
        const char *to = path_join(arena, project_directory, file->name);
        if (file->role != ROLE_OUTPUT || path_exists(to))
            continue;
        if (!check_access(file->source, error) ||
            (is_file(file->source) && !(make_parent_directories(to, 0777, error) &&
                                        file_copy(file->source, to, 0644, error))))
            return false;
    }
    return true;
}

void note_left_out(Scrubber *scrubber, Words left_out)
{
    FOR_EACH (name, left_out)
        scrubber_note(
            scrubber,
            "links and special files in the slot were left out, which the app may miss: {}", *name);
}
