#include "slot/stage.h"

#include "archive/rewrite.h"
#include "base/copy.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "slot/checkpoint_copy.h"
#include "slot/shared_inputs.h"
#include "task/secrets.h"

#include <math.h>
#include <strings.h>

mode_t staged_mode(const TaskFile *file)
{
    return file->executable ? 0755 : 0644;
}

static bool verify(TaskFile *file, const char *copy, const char *md5, Error *error)
{
    double size = (double)file_stamp(copy).size;
    if (!isnan(file->nbytes) && size != file->nbytes)
        return FAIL(error, CAUSE_INPUT_MISMATCH,
                    "%s has the wrong size: %.0f bytes, but the task says %.0f", file->source, size,
                    file->nbytes);

    if (*file->md5 && strcasecmp(md5, file->md5) != 0)
        return FAIL(error, CAUSE_INPUT_MISMATCH, "%s has the wrong MD5: %s, but the task says %s",
                    file->source, md5, file->md5);
    file->nbytes = size;
    file->md5 = md5;
    return true;
}

/* Unpacking stops at the size that the task states, since anything larger would be refused. */
static bool unpack(const TaskFile *file, const char *packed, const char *copy, Error *error)
{
    bool is_stated = file->nbytes > 0 && file->nbytes < (double)MOST_UNPACKED_BYTES;
    return file_gunzip_within(packed, copy, staged_mode(file),
                              is_stated ? (int64_t)file->nbytes : MOST_UNPACKED_BYTES, error);
}

static bool stage_file(Arena *arena, TaskFile *file, const char *copy, const char *shared_inputs,
                       Error *error)
{
    const char *location = task_file_location(arena, file), *md5;
    if (!location)
        return file->optional || FAIL(error, CAUSE_MISSING_INPUT, "cannot find %s", file->source);
    bool packed = location != file->source,
         is_there = path_exists(copy); /* Two references may name the same file. */
    if (shared_inputs && file->role != ROLE_PROJECT && !packed && !is_there &&
        is_worth_sharing(location))
        return shared_input_take(arena, shared_inputs, file, copy, &md5, error) &&
               verify(file, copy, md5, error);
    return (is_there || (packed ? unpack(file, location, copy, error)
                                : file_copy(location, copy, staged_mode(file), error))) &&
           file_md5(arena, copy, &md5, error) && verify(file, copy, md5, error);
}

bool copy_project_files(Arena *arena, Task *task, const char *project_directory,
                        const char *shared_inputs, Error *error)
{
    FOR_EACH (file, task->files) {
        const char *copy = path_join(arena, project_directory, file->name);
        if (file->chosen_by_user)
            file->outside_link = "";
        if (!make_parent_directories(copy, 0777, error) ||
            (file->role != ROLE_OUTPUT && !stage_file(arena, file, copy, shared_inputs, error)))
            return false;
    }
    return true;
}

bool scrub_project_file(Scrubber *scrubber, const Treatment *treatment, Task *task,
                        const char *project_directory, const char *name, Error *error)
{
    const char *path = path_join(scrubber->arena, project_directory, name), *md5;
    bool changed = false;
    if (is_file(path) && !scrub_file(scrubber, treatment, path, name, &changed, error))
        return false;
    if (!changed)
        return true;
    if (!file_md5(scrubber->arena, path, &md5, error))
        return false;
    FOR_EACH (file, task->files) {
        if (file->role == ROLE_OUTPUT || !text_equal(file->name, name))
            continue;
        file->nbytes = (double)file_stamp(path).size;
        file->md5 = md5;
    }
    return true;
}

/* A run must compute what it would under the client. Text that only looks like a secret is
 * therefore replaced less often than in a capture. */
static const Treatment of_input = {PRIVATE_SECRET, 0, "a secret was taken out of {}"};
static const Treatment of_log = {ALL_SECRETS, 0, NULL};
static const Treatment of_state = {
    PRIVATE_SECRET | PRIVATE_LIKELY_SECRET, PRIVATE_WORD_SECRET,
    "a secret was taken out of the checkpoint's {}, which the app may notice"};

/* Only small, unpacked files are searched. Keys live in configuration files, and searching large or
 * packed data would slow every run down. An unlisted file may be anything, such as a backup of the
 * account, so it is searched in any case. */
bool stage_project_files(Arena *arena, Task *task, const char *project_directory,
                         const char *shared_inputs, Error *error)
{
    Scrubber scrubber = scrubber_new(arena, task_privacy(arena, task));
    task_drop_secrets(arena, &scrubber.privacy, task);
    if (!copy_project_files(arena, task, project_directory, shared_inputs, error))
        return false;
    FOR_EACH (file, task->files) {
        const char *copy = path_join(arena, project_directory, file->name);
        bool is_searched =
            file->is_unlisted || (!is_worth_sharing(copy) && !has_packed_content(copy));
        if (file->role != ROLE_OUTPUT && is_searched &&
            !scrub_project_file(&scrubber, &of_input, task, project_directory, file->name, error))
            return false;
    }
    scrubber_report(&scrubber, &task->warnings);
    return true;
}

static const Treatment *treatment_in_slot(const void *entries, const char *name)
{
    const TaskFile *file = index_find(entries, name);
    return file && file->role != ROLE_OUTPUT ? &of_input : is_log_name(name) ? &of_log : &of_state;
}

static bool move_files(const char *from, const char *to, Error *error)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (name, directory_names(&scratch, from)) {
        const char *source = path_join(&scratch, from, *name),
                   *target = path_join(&scratch, to, *name);
        if (!(!path_exists(target) ? move_path(source, target, MOVE_TO_NEW_NAME, error)
                                   : move_files(source, target, error)))
            return false;
    }
    return true;
}

/* The copies are scrubbed in a temporary folder, so a run that is killed leaves no secret. */
bool stage_checkpoint(Arena *arena, const Slot *slot, Error *error)
{
    /* The cast is safe, because a slot is always built from the run's own copy of the task. */
    Task *task = (Task *)slot->task;
    AUTO_REMOVE const char *work = NULL;
    if (!make_temporary_directory(arena, slot->data_directory, &work, error))
        return false;
    const char *state = path_join(arena, work, "state"),
               *outputs = path_join(arena, work, "outputs");
    Scrubber scrubber = scrubber_new(arena, task_privacy(arena, task));
    Index entries = slot_entries(arena, task);
    Words left_out = {0};
    if (!checkpoint_copy(arena, task, state, outputs, &left_out, error))
        return false;
    do {
        if (!scrub_folder(&scrubber, state, treatment_in_slot, &entries, error) ||
            !scrub_folder(&scrubber, outputs, same_treatment, &of_state, error))
            return false;
    } while (scrubber_must_repeat(&scrubber));
    note_left_out(&scrubber, left_out);
    scrubber_report(&scrubber, &task->warnings);
    return move_files(state, slot->directory, error) &&
           move_files(outputs, slot->project_directory, error);
}
