#include "slot/slot.h"

#include "base/copy.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"
#include "slot/job_variables.h"
#include "slot/stage.h"
#include "slot/uploads.h"
#include "task/arguments.h"
#include "task/job.h"
#include "task/preferences.h"
#include "task/project_files.h"
#include "task/slot_files.h"

#include <math.h>
#include <unistd.h>

enum { CLIENT_DIRECTORY_MODE = 0771 };

Slot slot_at(Arena *arena, const Task *task, const char *data_directory)
{
    Slot slot = {.task = task, .data_directory = data_directory};
    slot.project_directory = path_join(arena, data_directory, task_program_folder(arena, task));
    slot.directory = path_join(arena, data_directory, task_slot_folder(arena, task));
    slot.working_directory =
        task->layout->starts_above_slot ? path_directory(arena, slot.directory) : slot.directory;
    slot.log_path = path_join(arena, slot.directory, task->layout->log_file);
    slot.program = path_join(arena, slot.project_directory, task_program(task)->name);
    return slot;
}

Words slot_argv(Arena *arena, const Slot *slot)
{
    Words argv = task_argv(arena, slot->task);
    if (slot->task->layout->has_absolute_paths)
        argv.items[0] = slot->program;
    return argv;
}

Checkpoint slot_checkpoint(const Slot *slot)
{
    return slot->task->resume ? slot->task->checkpoint : (Checkpoint){0};
}

const char *slot_path(Arena *arena, const Slot *slot, const char *name)
{
    return path_join(arena, slot->directory, name);
}

static bool takes_prefix(const Task *task, const TaskFile *file)
{
    return *task->version.file_prefix && (file->role == ROLE_INPUT || file->role == ROLE_OUTPUT);
}

bool is_copied_into_slot(const Task *task, const TaskFile *file)
{
    return file->copy_file || takes_prefix(task, file);
}

static bool uses_symbolic_links(const Task *task)
{
    return task->project.use_symlinks && task->platform->has_symbolic_links;
}

bool is_read_through_link_file(const Task *task, const TaskFile *file)
{
    bool is_job = task->job && text_equal(logical_name(file), WRAPPER_JOB_FILE);
    return task->layout->links_programs && file->role <= ROLE_INPUT && !file->main_program &&
           !is_copied_into_slot(task, file) && !uses_symbolic_links(task) && !is_job;
}

bool task_has_wrapper(const Task *task, const char *program)
{
    SCOPED_ARENA(scratch);
    return task_find_file(task, ROLE_APP, WRAPPER_JOB_FILE) ||
           task_find_file(task, ROLE_INPUT, WRAPPER_JOB_FILE) ||
           text_equal(file_head(&scratch, program, 2), "#!");
}

const char *slot_entry_name(Arena *arena, const Task *task, const TaskFile *file)
{
    return takes_prefix(task, file) && *file->open_name
               ? path_join(arena, task->version.file_prefix, file->open_name)
               : logical_name(file);
}

const char *slot_resolved_path(Arena *arena, const Slot *slot, const char *name)
{
    const char *entry = slot_path(arena, slot, name), *target = link_target(arena, entry);
    return target && !is_symbolic_link(entry) ? slot_path(arena, slot, target) : entry;
}

const char *slot_output_path(Arena *arena, const Slot *slot, const TaskFile *file)
{
    const char *uploaded = slot_uploaded_path(arena, slot, file);
    if (path_exists(uploaded))
        return uploaded;
    const char *entry = slot_path(arena, slot, slot_entry_name(arena, slot->task, file));
    const char *linked = path_join(arena, slot->project_directory, file->name);
    if (is_copied_into_slot(slot->task, file))
        return slot->task->platform->find_file(arena, path_directory(arena, entry),
                                               path_name(entry));
    /* If no server described this output, we do not know whether the app resolves its name. It may
     * have written over the link file instead. */
    bool overwritten = isnan(file->max_nbytes) && !path_exists(linked) && is_file(entry) &&
                       !link_target(arena, entry);
    return overwritten ? entry : linked;
}

FileStamp slot_baseline(const Slot *slot, const char *name)
{
    FOR_EACH (baseline, slot->baselines)
        if (text_equal(baseline->name, name))
            return baseline->stamp;
    return (FileStamp){0};
}

void slot_leave_log_behind(Arena *arena, Slot *slot)
{
    Baseline log = {slot->task->layout->log_file, file_stamp(slot->log_path)};
    FOR_EACH (baseline, slot->baselines) {
        if (text_equal(baseline->name, log.name)) {
            *baseline = log;
            return;
        }
    }
    *LIST_ADD(arena, &slot->baselines) = log;
}

off_t slot_stderr_offset(const Slot *slot)
{
    FileStamp before = slot_baseline(slot, slot->task->layout->log_file);
    FileStamp now = file_stamp(slot->log_path);
    /* The API may have emptied the file, or moved a long one aside. */
    return now.inode == before.inode && now.size >= before.size ? before.size : 0;
}

static bool write_link(Arena *arena, const Task *task, const TaskFile *file, const char *entry,
                       Error *error)
{
    /* The target begins with exactly "../../" even in a subdirectory, because the API resolves it
     * from the slot. */
    const char *target = path_from_slot(arena, task, file->name);
    if (uses_symbolic_links(task))
        return make_symbolic_link(target, entry, error);
    target = xml_escape(arena, target, XML_AS_CLIENT_TEXT);
    return file_write(entry, text_format(arena, "<soft_link>%s</soft_link>\n", target), 0666,
                      error);
}

static bool add_entry(Arena *arena, const Slot *slot, const TaskFile *file, Error *error)
{
    const char *entry = slot_path(arena, slot, slot_entry_name(arena, slot->task, file));
    if (!make_parent_directories(entry, CLIENT_DIRECTORY_MODE, error))
        return false;
    if (path_exists(entry))
        return true;
    if (!is_copied_into_slot(slot->task, file))
        return write_link(arena, slot->task, file, entry, error);
    const char *staged = path_join(arena, slot->project_directory, file->name);
    return file->role == ROLE_OUTPUT || !path_exists(staged) ||
           file_copy(staged, entry, staged_mode(file), error);
}

static void record_baseline(Arena *arena, Slot *slot, const char *name, const char *path)
{
    FileStamp stamp = file_stamp(path);
    if (stamp.inode)
        *LIST_ADD(arena, &slot->baselines) = (Baseline){name, stamp};
}

/* The client makes this link a text file always, with a path from the data directory. */
static bool link_project_file(Arena *arena, const Slot *slot, const TaskFile *file, Error *error)
{
    const char *link = path_join(arena, slot->project_directory, logical_name(file));
    return path_exists(link) || !*file->open_name || strchr(file->open_name, '/') ||
           file_write(link,
                      text_format(arena, "<soft_link>projects/%s/%s</soft_link>\n",
                                  slot->task->project.directory, file->name),
                      0666, error);
}

static bool add_entries(Arena *arena, const Slot *slot, Error *error)
{
    FileRole first = slot->task->layout->links_programs ? ROLE_APP : ROLE_INPUT;
    for (FileRole role = first; role <= ROLE_PREFERENCE; role++)
        FOR_EACH (file, slot->task->files)
            if (file->role == role && !add_entry(arena, slot, file, error))
                return false;
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_PROJECT && !link_project_file(arena, slot, file, error))
            return false;
    return true;
}

/* Call this when the checkpoint has been copied. Logs and copies of the task's own files do not
 * count as state. */
static bool holds_state(Arena *arena, const Slot *slot)
{
    Words given = {0};
    FOR_EACH (file, slot->task->files) {
        if (file->is_state ||
            (file->role == ROLE_OUTPUT && file_stamp(slot_output_path(arena, slot, file)).size))
            return true;
        if (file->role != ROLE_OUTPUT && file->role != ROLE_PROJECT)
            words_add(arena, &given, slot_entry_name(arena, slot->task, file));
    }
    words_sort(&given);
    FOR_EACH (name, tree_names(arena, slot->directory))
        if (!matches_any("stderr*.txt|stdout*.txt|boinc_*", *name) && !is_desktop_clutter(*name) &&
            !matches_any(slot->task->layout->stateless_files, *name) &&
            !sorted_words_contain(given, *name) && file_stamp(slot_path(arena, slot, *name)).size)
            return true;
    return false;
}

/* inotify reports the opening of an inode. With a shared input, another run's reading would be
 * taken for this one's, so such a task shares nothing. */
static bool must_see_inputs_opened(const Task *task)
{
    FOR_EACH (file, task->files)
        if (is_read_through_link_file(task, file))
            return task->version.is_wrapper || task_has_wrapper(task, task_program(task)->source);
    return false;
}

/* An app that starts from the beginning has to write every output again. */
static void settle_uploaded_outputs(Arena *arena, const Slot *slot, Task *task)
{
    FOR_EACH (file, task->files) {
        file->uploaded &= slot->has_state && file->role == ROLE_OUTPUT;
        if (file->uploaded)
            words_format(arena, &task->warnings,
                         "the output %s was uploaded before the checkpoint, so it is not checked; "
                         "a run without --resume writes it again",
                         logical_name(file));
    }
}

static void record_baselines(Arena *arena, Slot *slot)
{
    const Task *task = slot->task;
    record_baseline(arena, slot, task->layout->log_file, slot->log_path);
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT)
            record_baseline(arena, slot, logical_name(file), slot_output_path(arena, slot, file));
    if (task->job && task->resume)
        FOR_EACH (child, task->job->children)
            FOR_EACH (log, WORDS(arena, child->stdout_file, child->stderr_file))
                record_baseline(arena, slot, *log, slot_resolved_path(arena, slot, *log));
}

bool slot_build(Arena *arena, Task *task, const char *data_directory, const char *shared_inputs,
                Slot *slot, Error *error)
{
    *slot = slot_at(arena, task, data_directory);
    task_add_project_files_for_run(arena, task);
    if (shared_inputs && must_see_inputs_opened(task))
        shared_inputs = NULL;
    if (!make_directories(slot->project_directory, CLIENT_DIRECTORY_MODE, error) ||
        !make_directories(slot->directory, CLIENT_DIRECTORY_MODE, error) ||
        !stage_project_files(arena, task, slot->project_directory, shared_inputs, error) ||
        (task->resume && !stage_checkpoint(arena, slot, error)))
        return false;
    slot->has_state = task->resume && holds_state(arena, slot);
    if (task->resume && !slot->has_state)
        words_add(arena, &task->warnings,
                  "--resume found no checkpoint: the slot holds no state of the app, so it starts "
                  "from the beginning; a run with --stop-after checkpoint leaves one");
    settle_uploaded_outputs(arena, slot, task);
    if (!add_entries(arena, slot, error))
        return false;
    record_baselines(arena, slot);
    return true;
}

static bool move_into(const char *folder, const char *name, const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *to = path_join(&scratch, folder, name);
    return !path_exists(path) || (make_parent_directories(to, 0777, error) &&
                                  move_path(path, to, MOVE_TO_NEW_NAME, error));
}

bool slot_renew(const Slot *slot, const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    const Task *task = slot->task;
    if (slot->has_state)
        return FAIL(error, CAUSE_CANNOT_START, "cannot renew %s: it was resumed", slot->directory);
    const char *program = slot_entry_name(&scratch, task, task_program(task));
    FOR_EACH (name, directory_names(&scratch, slot->directory))
        if (!matches_any(INIT_DATA_FILE "|" MMAP_FILE "|" STDERR_FILE, *name) &&
            !text_equal(*name, program) && !path_is_below(program, *name) &&
            !move_into(path_join(&scratch, folder, "slot"), *name, slot_path(&scratch, slot, *name),
                       error))
            return false;
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT &&
            !move_into(path_join(&scratch, folder, "project"), file->name,
                       path_join(&scratch, slot->project_directory, file->name), error))
            return false;
    FOR_EACH (name, WORDS(&scratch, UPLOADED_FOLDER, NOT_UPLOADED_FOLDER))
        if (!move_into(folder, *name, path_join(&scratch, slot->data_directory, *name), error))
            return false;
    return add_entries(&scratch, slot, error) && job_link_changed(&scratch, slot, error);
}

double slot_checkpoint_period(const Slot *slot)
{
    return slot->checkpoint_period > 0 ? slot->checkpoint_period
                                       : global_preference(&slot->task->client, "disk_interval");
}
