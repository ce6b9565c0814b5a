#include "task/project_files.h"

#include "archive/rewrite.h"
#include "base/file.h"
#include "base/mapped.h"
#include "base/path.h"
#include "task/arguments.h"
#include "task/profile.h"
#include "task/slot_files.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first limit is for the entries that the task does not name, since every run copies them. */
enum { MOST_UNNAMED_BYTES = 64 << 20, MOST_FILES = 5000, MOST_SHOWN = 5, MOST_SEARCHES = 50 };

bool is_for_client_alone(const char *name)
{
    return matches_any("app_config.xml*|app_info.xml*|trickle_up_*|*.gzt|account_*.xml|"
                       "client_state*.xml|sched_re*.xml|*_auth.cfg|acct_mgr_*.xml",
                       name) ||
           is_client_file(name) || is_desktop_clutter(name);
}

static bool is_name_character(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '-' || byte == '.';
}

static bool holds_name(const char *bytes, size_t size, const char *name)
{
    const char *end = bytes + size;
    size_t length = strlen(name);
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), name, length)); at++)
        if ((at == bytes || !is_name_character(at[-1])) &&
            (at + length == end || !is_name_character(at[length])))
            return true;
    return false;
}

/* Any program holds words such as "notes" by chance, so there only a name with an ending counts, or
 * one that is part of a path. */
static bool is_named_by(const Task *task, const char *name)
{
    SCOPED_ARENA(scratch);
    if (task->profile && matches_any(task->profile->app_files_pattern, name))
        return true;
    FOR_EACH (word, task_argv(&scratch, task))
        if (holds_name(*word, strlen(*word), name))
            return true;
    FOR_EACH (file, task->files) {
        if (file->role != ROLE_APP && !text_equal(logical_name(file), WRAPPER_JOB_FILE))
            continue;
        AUTO_UNMAP MappedFile text = file_map(file->source);
        if (!text.bytes)
            continue;
        const char *in_path = text_format(&scratch, "/%s", name);
        bool is_text = !memchr(text.bytes, '\0', text.size);
        if (strchr(name, '.') ? holds_name(text.bytes, text.size, name)
                              : is_text && memmem(text.bytes, text.size, in_path, strlen(in_path)))
            return true;
    }
    return false;
}

static TaskFile *file_of_name(const Task *task, const char *name)
{
    FOR_EACH (file, task->files)
        if (text_equal(file->name, name) ||
            (file->role == ROLE_PROJECT && text_equal(file->open_name, name)))
            return file;
    return NULL;
}

typedef struct {
    Arena *arena;
    const char *root; /* No link is followed out of this folder, unless it is NULL. */
    TaskFiles files;
    int64_t bytes;
    size_t entries_left; /* This also ends a walk through links that go in a circle. */
} Walk;

/* Gives false if something cannot be copied. A dangling link is passed over, as it opens nothing.
 */
static bool walk(Walk *found, const char *path, const char *name)
{
    Arena *arena = found->arena;
    struct stat status;
    if (stat(path, &status) != 0)
        return is_symbolic_link(path);
    if (!found->entries_left || access(path, R_OK) != 0 || !path_stays_inside(name) ||
        (found->root && !path_is_below(path_real(arena, path), found->root)))
        return false;
    found->entries_left--;
    if (S_ISREG(status.st_mode)) {
        Task holder = {.files = found->files};
        TaskFile *file = task_add_file(arena, &holder, ROLE_PROJECT, name);
        file->source = path;
        file->executable = status.st_mode & S_IXUSR;
        found->files = holder.files;
        found->bytes += status.st_size;
    }
    FOR_EACH (child, S_ISDIR(status.st_mode) ? directory_names(arena, path) : (Words){0})
        if (!walk(found, path_join(arena, path, *child), path_join(arena, name, *child)))
            return false;
    return true;
}

static size_t room_for_files(const Task *task)
{
    return task->files.count < MOST_FILES ? MOST_FILES - task->files.count : 0;
}

bool task_add_project_path(Arena *arena, Task *task, const char *path, const char *name,
                           Error *error)
{
    Walk found = {.arena = arena, .entries_left = room_for_files(task)};
    if (!is_file(path) && !is_directory(path))
        return FAIL(error, CAUSE_MISSING_INPUT, "cannot find %s", path);
    if (!walk(&found, path, name))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "cannot put %s in the project directory: it holds something that cannot be "
                    "read, or more than the limit of %d files",
                    path, MOST_FILES);
    FOR_EACH (file, found.files) {
        TaskFile *old = file_of_name(task, file->name);
        if (old && old->role != ROLE_PROJECT)
            return FAIL(error, CAUSE_USAGE,
                        "the task has a file %s already; --input %s=PATH replaces it", file->name,
                        logical_name(old));
        file->chosen_by_user = true;
        *(old ? old : LIST_ADD(arena, &task->files)) = *file;
    }
    return true;
}

/* The client holds no task back for a project file, so one that is absent is no error. */
static void add_listed_files(Arena *arena, Task *task)
{
    FOR_EACH (file, task->project.contents->project_files) {
        const TaskFile *old = file_of_name(task, file->name);
        if (is_file(file->source) && !(old && old->role == ROLE_PROJECT && old->chosen_by_user))
            *LIST_ADD(arena, &task->files) = *file;
    }
}

/* A folder is taken whole or not at all, since half an installation is worse than none. */
static bool add_unlisted(Arena *arena, Task *task, const char *name, int64_t *bytes_left)
{
    const char *directory = task->project.contents->path;
    Walk found = {
        .arena = arena, .root = path_real(arena, directory), .entries_left = room_for_files(task)};
    if (!walk(&found, path_join(arena, directory, name), name) ||
        (bytes_left && found.bytes > *bytes_left))
        return false;
    /* An archive is mostly a download or a backup, and searching it for keys takes long. */
    FOR_EACH (file, found.files)
        if (bytes_left && has_packed_content(file->source))
            return false;
    if (bytes_left)
        *bytes_left -= found.bytes;
    FOR_EACH (file, found.files)
        file->is_unlisted = file->optional = true;
    LIST_EXTEND(arena, &task->files, found.files);
    return true;
}

static const char *top_folder(Arena *arena, const char *name)
{
    return text_slice(arena, name, strcspn(name, "/"));
}

static bool add_state(Arena *arena, Task *task, const char *name)
{
    size_t first = task->files.count;
    bool is_added = add_unlisted(arena, task, name, NULL);
    for (size_t i = first; i < task->files.count; i++)
        task->files.items[i].is_state = true;
    return is_added;
}

/* A saved task or an earlier run may have state, with which an app would skip its work. */
static void drop_state_unless_resuming(Arena *arena, Task *task)
{
    TaskFiles kept = {0};
    FOR_EACH (file, task->files)
        if (task->resume || !file->is_state)
            *LIST_ADD(arena, &kept) = *file;
    task->files = kept;
}

/* Gives the entries that the task has no file of yet. Those that hold its state are added here. */
static Words entries_to_consider(Arena *arena, Task *task, Words *left_out)
{
    Words names = {0}, taken = {0};
    FOR_EACH (file, task->files)
        words_extend(arena, &taken,
                     WORDS(arena, top_folder(arena, file->name),
                           file->role == ROLE_PROJECT ? file->open_name : ""));
    words_sort(&taken);
    FOR_EACH (entry, task->project.contents->unlisted) {
        if (sorted_words_contain(taken, entry->name))
            continue;
        if (!*entry->owner)
            words_add(arena, &names, entry->name);
        else if (task->resume && text_equal(entry->owner, task->workunit.name) &&
                 !add_state(arena, task, entry->name))
            words_add(arena, left_out, entry->name);
    }
    return names;
}

static const char *some_names(Arena *arena, Words names)
{
    Words shown = {.items = names.items,
                   .count = names.count < MOST_SHOWN ? names.count : MOST_SHOWN};
    const char *text = words_join(arena, shown, ", ");
    return names.count > MOST_SHOWN
               ? text_format(arena, "%s and %zu more", text, names.count - MOST_SHOWN)
               : text;
}

void task_add_project_files_for_run(Arena *arena, Task *task)
{
    drop_state_unless_resuming(arena, task);
    if (!task->project.contents)
        return;
    add_listed_files(arena, task);
    Words left_out = {0}, names = entries_to_consider(arena, task, &left_out);
    int64_t bytes_left = MOST_UNNAMED_BYTES;
    size_t searches = 0;
    FOR_EACH (name, names) {
        if (add_unlisted(arena, task, *name, &bytes_left))
            continue;
        if (searches++ >= MOST_SEARCHES || !is_named_by(task, *name) ||
            !add_unlisted(arena, task, *name, NULL))
            words_add(arena, &left_out, *name);
    }
    if (left_out.count)
        words_format(arena, &task->warnings,
                     LEFT_OUT_OF_PROJECT
                     " are large, packed, unreadable or links to "
                     "elsewhere, so the app runs without them: %s; --project-file PATH brings one "
                     "along",
                     some_names(arena, left_out));
}

/* A run's task has the unlisted files already, with those of one folder next to each other. */
static void drop_unnamed(Arena *arena, Task *task, Words *left_out)
{
    TaskFiles kept = {0};
    const char *top = "";
    bool is_named = false;
    FOR_EACH (file, task->files) {
        if (file->is_unlisted && !text_equal(top, top_folder(arena, file->name))) {
            top = top_folder(arena, file->name);
            is_named =
                file->is_state || (left_out->count < MOST_SEARCHES && is_named_by(task, top));
            if (!is_named)
                words_add(arena, left_out, top);
        }
        if (!file->is_unlisted || is_named)
            *LIST_ADD(arena, &kept) = *file;
    }
    task->files = kept;
}

void task_add_project_files_for_capture(Arena *arena, Task *task, Words *warnings)
{
    Words left_out = {0};
    drop_state_unless_resuming(arena, task);
    drop_unnamed(arena, task, &left_out);
    if (task->project.contents) {
        add_listed_files(arena, task);
        FOR_EACH (name, entries_to_consider(arena, task, &left_out))
            if (left_out.count >= MOST_SEARCHES || !is_named_by(task, *name) ||
                !add_unlisted(arena, task, *name, NULL))
                words_add(arena, &left_out, *name);
    }
    /* What is saved is part of the work unit from now on. */
    FOR_EACH (file, task->files)
        if (file->is_unlisted && is_file(file->source))
            file->is_unlisted = file->optional = false;
    if (left_out.count)
        words_format(arena, warnings,
                     LEFT_OUT_OF_PROJECT " belong to no task and were not saved: "
                                         "%s; if the app needs one, add --project-file PATH",
                     some_names(arena, left_out));
}
