#include "task/job_files.h"

#include "base/file.h"
#include "base/path.h"
#include "task/adjust.h"
#include "task/project_files.h"
#include "task/slot_files.h"
#include "task/wrapper.h"

#include <string.h>

#define IN_PROJECT "$PROJECT_DIR/"

typedef struct {
    Arena *arena;
    Task *task;
    Words folders;
    Words written; /* The children write these, so what a run by hand has left must not come in. */
    Error *error;
} Finder;

static const char *find(const Finder *finder, const char *name)
{
    FOR_EACH (folder, finder->folders) {
        const char *path = finder->task->platform->find_file(finder->arena, *folder, name);
        if (path_stays_inside(name) && is_file(path))
            return path;
    }
    return NULL;
}

static bool holds_job(const char *path)
{
    SCOPED_ARENA(scratch);
    return strstr(file_head(&scratch, path, 4096), "<job_desc");
}

/* A server gives the job a name with a version in it, such as job_1.02.xml. */
static const char *find_job(const Finder *finder)
{
    const char *exact = find(finder, WRAPPER_JOB_FILE);
    Words others = {0};
    FOR_EACH (folder, finder->folders)
        FOR_EACH (name, directory_names(finder->arena, *folder)) {
            const char *path = path_join(finder->arena, *folder, *name);
            if (matches_any("*job*.xml", *name) && !is_desktop_clutter(*name) && holds_job(path))
                words_add_once(finder->arena, &others, path_real(finder->arena, path));
        }
    return exact || others.count != 1 ? exact : others.items[0];
}

static bool is_known(const Finder *finder, const char *name)
{
    FOR_EACH (file, finder->task->files)
        if (text_equal(logical_name(file), name))
            return true;
    return words_contain(finder->written, name) || is_client_file(path_name(name));
}

/* A child knows nothing of link files, so it gets a copy of each file that it opens. */
static bool add_input(Finder *finder, const char *name)
{
    const char *path = find(finder, name);
    if (!path || is_known(finder, name))
        return false;
    TaskFile *file = task_add_source(finder->arena, finder->task, ROLE_INPUT, path);
    file->open_name = name;
    file->copy_file = true;
    return true;
}

static bool add_from_project(Finder *finder, const char *name)
{
    FOR_EACH (file, finder->task->files)
        if (text_equal(file->name, name))
            return true;
    const char *path = find(finder, name);
    return !path || task_add_project_path(finder->arena, finder->task, path, name, finder->error);
}

static bool add_program(Finder *finder, const char *application)
{
    if (starts_with(application, IN_PROJECT))
        return add_from_project(finder, application + strlen(IN_PROJECT));
    const char *name = application + (starts_with(application, "./") ? 2 : 0);
    const char *path = find(finder, name);
    if (path && !is_known(finder, name)) {
        TaskFile *file = task_add_source(finder->arena, finder->task, ROLE_APP, path);
        file->open_name = name;
        task_add_libraries_beside(finder->arena, finder->task, path);
    }
    return true;
}

static bool add_arguments(Finder *finder, const JobChild *child, Words *guessed)
{
    Arena *arena = finder->arena;
    Words words = finder->task->platform->split_arguments(arena, child->command_line);
    FOR_EACH (word, words) {
        FOR_EACH (part, text_split(arena, *word, "=,()")) {
            const char *name = text_replace(arena, *part, "$PWD/", "");
            name += starts_with(name, "./") ? 2 : 0;
            if (starts_with(name, IN_PROJECT) &&
                !add_from_project(finder, name + strlen(IN_PROJECT)))
                return false;
            if (add_input(finder, name))
                words_add(arena, guessed, name);
        }
    }
    return true;
}

/* The file of --wu is called "in", unless the job reads it under its own name or as the one
 * standard input that is missing. */
static void name_main_input(Finder *finder, TaskFile *input)
{
    const WrapperJob *job = finder->task->job;
    Words missing = {0}, words = text_split(finder->arena, job->text, " \t\r\n<>=,()\"'/");
    FOR_EACH (child, job->children)
        if (missing.count < 2 && *child->stdin_file && !is_known(finder, child->stdin_file))
            words_add_once(finder->arena, &missing, child->stdin_file);
    input->copy_file = true;
    if (words_contain(words, input->open_name))
        return;
    if (words_contain(words, path_name(input->source)))
        input->open_name = path_name(input->source);
    else if (missing.count == 1)
        input->open_name = missing.items[0];
}

static bool has_output(const Task *task)
{
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT)
            return true;
    return false;
}

static bool add_named_files(Finder *finder)
{
    Arena *arena = finder->arena;
    Task *task = finder->task;
    const WrapperJob *job = task->job;
    Words guessed = {0};
    if (*job->zipped_output && !is_known(finder, job->zipped_output))
        task_add_output(arena, task, job->zipped_output);
    FOR_EACH (name, job->zipped_inputs)
        add_input(finder, *name);
    FOR_EACH (child, job->children) {
        add_input(finder, child->stdin_file);
        if (!add_program(finder, child->application) || !add_arguments(finder, child, &guessed))
            return false;
    }
    if (guessed.count && !has_output(task))
        words_format(arena, &task->warnings,
                     "these files were taken as inputs, since job.xml names them: %s; if one is a "
                     "result, say so with --output NAME",
                     words_join(arena, guessed, ", "));
    return true;
}

static TaskFile *main_input(const Task *task)
{
    TaskFile *input = task_find_file(task, ROLE_INPUT, "in");
    return input && text_equal(input->name, task->workunit.name) ? input : NULL;
}

bool task_add_job_files(Arena *arena, Task *task, Words folders, Error *error)
{
    Finder finder = {.arena = arena, .task = task, .folders = folders, .error = error};
    if (!task_job_file(task) && may_be_wrapper(task_program(task)->source)) {
        const char *path;
        if (main_input(task) && holds_job(main_input(task)->source))
            main_input(task)->open_name = WRAPPER_JOB_FILE;
        else if ((path = find_job(&finder)))
            task_add_source(arena, task, ROLE_APP, path)->open_name = WRAPPER_JOB_FILE;
    }
    task_read_job(arena, task);
    if (!task->job)
        return true;
    finder.folders = WORDS(arena, path_directory(arena, task_job_file(task)->source));
    words_extend(arena, &finder.folders, folders);
    finder.written = WORDS(arena, STDERR_FILE, WRAPPER_CHECKPOINT_FILE);
    FOR_EACH (child, task->job->children)
        words_extend(arena, &finder.written,
                     WORDS(arena, child->stdout_file, child->stderr_file, child->checkpoint_file,
                           child->fraction_done_file));
    if (main_input(task))
        name_main_input(&finder, main_input(task));
    return add_named_files(&finder);
}
