#include "task/task.h"

#include "base/access.h"
#include "base/path.h"
#include "task/arguments.h"
#include "task/records.h"
#include "task/secrets.h"
#include "task/slot_files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Linux limits one argument to 128 KB, and by default allows 2 MB for the arguments and the
 * environment together. */
enum { MOST_ARGUMENTS = 10000, ARGUMENT_BYTES = (128 << 10) - 1, COMMAND_BYTES = 1 << 20 };

Task task_new(void)
{
    Task task = {
        .name = "",
        .state = STATE_RUNNABLE,
        .platform = &linux_platform,
        .layout = &boinc_layout,
        .expected = "",
        .data_directory = "",
        .stderr_out = "",
        .client = {.major_version = 7,
                   .minor_version = 20,
                   .release = 5,
                   .process_priority = -1,
                   .process_priority_special = -1},
        .project = {.resource_share = 100, .resource_share_fraction = 1},
        .version = {.usage = {.avg_ncpus = 1, .gpu_type = ""}},
        .workunit = {.memory_bound = 1e8, .disk_bound = 1e9},
        .opencl_index = -1,
        .checkpoint = {.directory = ""},
    };
    fields_clear(client_fields, &task.client);
    fields_clear(project_fields, &task.project);
    fields_clear(version_fields, &task.version);
    fields_clear(usage_fields, &task.version.usage);
    fields_clear(workunit_fields, &task.workunit);
    return task;
}

Task task_copy(Arena *arena, const Task *task)
{
    Task copy = *task;
    copy.files = (TaskFiles){0};
    LIST_EXTEND(arena, &copy.files, task->files);
    copy.devices = (Devices){0};
    LIST_EXTEND(arena, &copy.devices, task->devices);
    copy.extra_args = words_copy(arena, task->extra_args);
    copy.warnings = words_copy(arena, task->warnings);
    return copy;
}

void task_ensure_name(Arena *arena, Task *task, const char *fallback)
{
    if (*task->name)
        return;
    if (!*task->workunit.name)
        task->workunit.name = *fallback ? fallback : "task";
    task->name = text_format(arena, "%s_0", task->workunit.name);
}

TaskFile *task_add_file(Arena *arena, Task *task, FileRole role, const char *name)
{
    TaskFile *file = LIST_ADD(arena, &task->files);
    *file = (TaskFile){.role = role,
                       .name = name,
                       .open_name = "",
                       .source = "",
                       .md5 = "",
                       .outside_link = "",
                       .nbytes = NAN,
                       .max_nbytes = NAN};
    return file;
}

TaskFile *task_program(const Task *task)
{
    TaskFile *program = NULL;
    FOR_EACH (file, task->files)
        if (file->role == ROLE_APP && file->main_program)
            program = file;
    return program;
}

TaskFile *task_find_file(const Task *task, FileRole role, const char *name)
{
    FOR_EACH (file, task->files)
        if (file->role == role && text_equal(logical_name(file), name))
            return file;
    return NULL;
}

const char *logical_name(const TaskFile *file)
{
    return *file->open_name ? file->open_name : file->name;
}

bool task_uses_gpu(const Task *task)
{
    return *task->version.usage.gpu_type;
}

bool client_is_at_least(const Client *client, long major, long minor)
{
    return client->major_version > major ||
           (client->major_version == major && client->minor_version >= minor);
}

bool task_api_before(const Task *task, long major, long minor)
{
    char *rest;
    long stated_major = strtol(task->version.api_version, &rest, 10);
    long stated_minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    return stated_major < major || (stated_major == major && stated_minor < minor);
}

const char *task_file_location(Arena *arena, const TaskFile *file)
{
    if (is_file(file->source))
        return file->source;
    const char *packed = file->download_gzipped ? text_format(arena, "%s.gz", file->source) : NULL;
    return packed && is_file(packed) ? packed : NULL;
}

static bool is_missing(Arena *arena, const TaskFile *file)
{
    return file->role != ROLE_OUTPUT && !file->optional && !task_file_location(arena, file);
}

Words task_missing_files(Arena *arena, const Task *task)
{
    Words missing = {0};
    FOR_EACH (file, task->files)
        if (is_missing(arena, file))
            words_add_once(arena, &missing, file->name);
    return missing;
}

static bool check_name(const Task *task, const char *name, Error *error)
{
    return path_stays_inside(name) ||
           FAIL(error, CAUSE_BAD_INPUT,
                "task %s: the name \"%s\" is refused: it must be a path inside the run directory",
                task->name, name);
}

static bool check_names(const Task *task, Error *error)
{
    const char *prefix = task->version.file_prefix, *directory = task->project.directory;
    if (!task->layout->slot_name && (strchr(task->name, '/') || !path_stays_inside(task->name)))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "the name \"%s\" is refused: a unit's name must be that of one folder",
                    task->name);
    if (!check_name(task, directory, error) || (*prefix && !check_name(task, prefix, error)))
        return false;
    FOR_EACH (file, task->files) {
        if (!check_name(task, file->name, error) || !check_name(task, logical_name(file), error))
            return false;
        if (file->role != ROLE_PROJECT && (is_client_file(path_name(logical_name(file))) ||
                                           text_equal(logical_name(file), STDERR_FILE)))
            return FAIL(error, CAUSE_BAD_INPUT,
                        "task %s: the name \"%s\" is refused: BOINC itself uses it", task->name,
                        logical_name(file));
    }
    return true;
}

static bool check_arguments(const Task *task, Error *error)
{
    SCOPED_ARENA(scratch);
    Words argv = task_argv(&scratch, task);
    if (argv.count - 1 > MOST_ARGUMENTS)
        return FAIL(error, CAUSE_BAD_INPUT, "task %s has %zu arguments; the limit is %d",
                    task->name, argv.count - 1, MOST_ARGUMENTS);
    size_t total = 0;
    FOR_EACH (word, argv) {
        total += strlen(*word) + 1;
        if (strlen(*word) > ARGUMENT_BYTES || total > COMMAND_BYTES)
            return FAIL(error, CAUSE_BAD_INPUT,
                        "task %s: its command line is too long; the limit is 128 KB for one "
                        "argument and 1 MB for all",
                        task->name);
    }
    return true;
}

/* Permissions are checked first, because a file in a directory that we may not enter looks absent,
 * and such a slot looks empty. */
static bool check_permissions(const Task *task, Error *error)
{
    FOR_EACH (file, task->files)
        if ((file->role != ROLE_OUTPUT || task->resume) && !check_access(file->source, error))
            return false;
    return !task->resume || check_access(task->checkpoint.directory, error);
}

static bool check_task(const Task *task, Error *error)
{
    SCOPED_ARENA(scratch);
    if (task->problem) {
        *error = *task->problem;
        return false;
    }
    if (!task_program(task))
        return FAIL(error, CAUSE_MISSING_INPUT,
                    "task %s: no program is known for app \"%s\"; name one with --app PATH",
                    task->name, task->version.app_name);
    if (!check_names(task, error) || !check_arguments(task, error) ||
        !check_permissions(task, error))
        return false;
    Words missing = {0};
    FOR_EACH (file, task->files) {
        if (!is_missing(&scratch, file))
            continue;
        const char *option = file->main_program
                                 ? "--app PATH"
                                 : text_format(&scratch, "--input %s=PATH", logical_name(file));
        words_format(&scratch, &missing, "%s (supply it with %s)", file->source, option);
    }
    return !missing.count || FAIL(error, CAUSE_MISSING_INPUT, "task %s: cannot find %s", task->name,
                                  words_join(&scratch, missing, ", "));
}

/* The message is scrubbed, because the paths in it are those on the user's disk and may hold
 * secrets. */
bool task_validate(const Task *task, Error *error)
{
    SCOPED_ARENA(scratch);
    return check_task(task, error) ||
           (task->client_values &&
            FAIL(error, error->cause, "%s",
                 name_without_secrets(&scratch, &task->client_values->privacy, error->text)));
}
