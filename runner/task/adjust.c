#include "task/adjust.h"

#include "base/access.h"
#include "base/path.h"
#include "inspect/binary.h"
#include "task/arguments.h"
#include "task/container.h"
#include "task/device.h"
#include "task/job_files.h"
#include "task/project_files.h"
#include "task/sporadic.h"
#include "task/wrapper.h"

#include <math.h>
#include <string.h>

static bool has_physical_name(const Task *task, const char *name)
{
    FOR_EACH (file, task->files)
        if (text_equal(file->name, name))
            return true;
    return false;
}

static void set_source(Arena *arena, Task *task, TaskFile *file, const char *path)
{
    const char *name = path_name(path);
    file->name = "";
    for (int copy = 2; has_physical_name(task, name); copy++)
        name = text_format(arena, "%d_%s", copy, path_name(path));
    file->name = name;
    file->source = path;
    file->md5 = "";
    file->nbytes = NAN;
    file->download_gzipped = false;
    file->chosen_by_user = true;
    file->executable |= is_program(path);
}

TaskFile *task_add_source(Arena *arena, Task *task, FileRole role, const char *path)
{
    TaskFile *file = task_add_file(arena, task, role, "");
    set_source(arena, task, file, path);
    return file;
}

/* Some apps derive one output's path from another's last digit, so they are numbered as a server
 * numbers them. */
TaskFile *task_add_output(Arena *arena, Task *task, const char *open_name)
{
    const char *name;
    int number = 0;
    do
        name = text_format(arena, "%s_%d", task->name, number++);
    while (has_physical_name(task, name));
    TaskFile *file = task_add_file(arena, task, ROLE_OUTPUT, name);
    file->open_name = open_name;
    return file;
}

void task_add_libraries_beside(Arena *arena, Task *task, const char *program)
{
    Words needed = binary_facts(arena, program).needed;
    const char *folder = path_directory(arena, program);
    const Platform *platform = platform_of_program(program);
    for (size_t i = 0; i < needed.count; i++) {
        const char *path = platform->find_file(arena, folder, needed.items[i]);
        const char *name = path_name(path);
        if (strchr(needed.items[i], '/') || !is_file(path) || task_find_file(task, ROLE_APP, name))
            continue;
        task_add_source(arena, task, ROLE_APP, path)->copy_file = true;
        words_extend(arena, &needed, binary_facts(arena, path).needed);
    }
}

void task_use_program(Arena *arena, Task *task, const char *path)
{
    TaskFile *program = task_program(task);
    if (!program)
        program = task_add_file(arena, task, ROLE_APP, "");
    program->main_program = program->executable = true;
    set_source(arena, task, program, path);

    const char *api_version = binary_api_version(arena, path);
    if (api_version)
        task->version.api_version = api_version;
    /* A program that names no version is packed or has the API in a shared library, and is taken
     * for a modern one. */
    else if (!*task->version.api_version)
        task->version.api_version = "7.20.5";
    task_add_libraries_beside(arena, task, path);
}

static bool use_input(Arena *arena, Task *task, const NamedInput *input, Error *error)
{
    if (!is_file(input->path))
        return FAIL(error, CAUSE_MISSING_INPUT, "--input %s: cannot find the file %s", input->name,
                    input->path);
    TaskFile *file = task_find_file(task, ROLE_INPUT, input->name);
    if (!file)
        file = task_find_file(task, ROLE_APP, input->name);
    if (!file)
        file = task_add_file(arena, task, ROLE_INPUT, "");
    file->open_name = input->name;
    set_source(arena, task, file, input->path);
    /* A library must be copied, because the loader cannot follow BOINC's link files. */
    file->copy_file |= input->copy || matches_any("*.so|*.so.*|*.[dD][lL][lL]", input->name);
    return true;
}

/* Command lines are often copied from a forum or from another host, which leaves these mistakes. */
static void warn_of_odd_arguments(Arena *arena, Task *task)
{
    Words argv = task_argv(arena, task);
    FOR_EACH (word, argv) {
        if (word != argv.items && strstr(*word, "\xc2\xa0"))
            words_format(
                arena, &task->warnings,
                "the argument \"%s\" holds a no-break space, which does not separate arguments",
                *word);
        if (matches_any("[A-Za-z]:\\\\*|*=[A-Za-z]:\\\\*", *word))
            words_format(arena, &task->warnings,
                         "the argument \"%s\" is a path on the task's own host; --input and "
                         "--cmdline can replace it",
                         *word);
    }
}

static bool adjust_files(Arena *arena, Task *task, const TaskRequest *request, Error *error)
{
    size_t described = request->job_folders.count ? 0 : task->files.count;
    FOR_EACH (input, request->inputs)
        if (!use_input(arena, task, input, error))
            return false;
    FOR_EACH (name, request->outputs) {
        TaskFile *output = task_find_file(task, ROLE_OUTPUT, *name);
        (output ? output : task_add_output(arena, task, *name))->optional = false;
    }
    FOR_EACH (path, request->project_files) {
        const char *name = path_name(is_directory(*path) ? path_real(arena, *path) : *path);
        if (!task_add_project_path(arena, task, *path, name, error))
            return false;
    }
    if (request->job_folders.count && !task_add_job_files(arena, task, request->job_folders, error))
        return false;
    FOR_EACH (file, task->files)
        file->copy_file |= (request->plain && !file->main_program) ||
                           (request->copy_inputs && file->role == ROLE_INPUT);
    task_copy_files_for_payload(task, described);
    task_read_job(arena, task);
    return true;
}

bool task_adjust(Arena *arena, Task *task, const TaskRequest *request, Error *error)
{
    const Layout *layout = task->layout;
    if (request->cmdline)
        task->workunit.command_line = text_trim(arena, request->cmdline);
    if (request->cmdline && !layout->name_hardware)
        task->version.usage.cmdline = "";
    words_extend(arena, &task->extra_args, request->extra_args);
    if ((layout->check_request && !layout->check_request(arena, task, request, error)) ||
        !adjust_files(arena, task, request, error))
        return false;
    warn_of_odd_arguments(arena, task);
    task->version.is_sporadic = request->sporadic || task_is_said_to_be_sporadic(task);
    task->resume =
        request->resume || (request->resume_where_possible && *task->checkpoint.directory);
    if (task->resume && !*task->checkpoint.directory)
        return (!*task->data_directory ||
                check_access(
                    text_format(arena, "%s/%s/.", task->data_directory, layout->slots_folder),
                    error)) &&
               FAIL(error, CAUSE_MISSING_INPUT,
                    "--resume: task %s has no checkpoint: no slot or checkpoint/ folder holds it",
                    task->name);
    return task_assign_devices(arena, task, request, error) &&
           (!layout->name_hardware || layout->name_hardware(arena, task, request, error));
}

bool task_is_of_app(const Profiles *profiles, const Task *task, const char *name)
{
    const Profile *profile = profile_of_task(profiles, task);
    const TaskFile *program = task_program(task);
    const char *const texts[] = {task->version.app_name, task->project.name,
                                 task->project.master_url, program ? program->name : ""};
    FOR_EACH_ROW (text, texts)
        if (strcasestr(*text, name))
            return true;
    return profile && profile_is_called(profile, name);
}
