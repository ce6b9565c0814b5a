#include "task/container.h"

#include "base/file.h"
#include "base/mapped.h"
#include "base/path.h"
#include "inspect/binary.h"
#include "task/arguments.h"

#include <string.h>

/* Each of these wrappers names its container or VM after the task. It takes over one that already
 * has that name, destroys it at the end, and reports success. */
typedef struct {
    const char *plan_classes, *programs; /* These are shell patterns, in lower case. */
    const char *marker_texts;            /* A wrapper that was renamed still holds these texts. */
} Wrapper;

static const Wrapper docker = {"*docker*|*podman*", "*docker_wrapper*",
                               "docker_wrapper config:|docker_wrapper %d starting"};
static const Wrapper virtualbox = {"*vbox*", "*vboxwrapper*",
                                   "vbox_job.xml|vbox_checkpoint.xml|vboxwrapper version %d"};

static bool is_wrapper_file(const Wrapper *wrapper, const TaskFile *file)
{
    SCOPED_ARENA(scratch);
    if (file->is_unlisted || (file->role != ROLE_APP && !file->executable) ||
        !is_program(file->source))
        return false;
    AUTO_UNMAP MappedFile program = file_map(file->source);
    return matches_any(wrapper->programs, text_lower(&scratch, file->name)) ||
           matches_any(wrapper->programs, text_lower(&scratch, file->open_name)) ||
           mapped_holds_any(program, wrapper->marker_texts);
}

/* Returns what shows that the task uses this wrapper, or NULL if nothing does. */
static const char *evidence_of(Arena *arena, const Wrapper *wrapper, const Task *task)
{
    const char *plan_class = task->version.usage.plan_class;
    if (matches_any(wrapper->plan_classes, text_lower(arena, plan_class)))
        return text_format(arena, "its plan class is %s", plan_class);
    FOR_EACH (file, task->files)
        if (is_wrapper_file(wrapper, file))
            return text_format(arena, "%s is BOINC's wrapper for those", file->name);
    return NULL;
}

bool runs_docker_wrapper(const Task *task)
{
    const TaskFile *program = task_program(task);
    return program && is_wrapper_file(&docker, program);
}

static const char *option_value(Words argv, const char *option, const char *value)
{
    for (size_t i = 1; i + 1 < argv.count; i++)
        if (text_equal(argv.items[i], option))
            value = argv.items[++i];
    return value;
}

static bool refuse(const Task *task, const char *kind, const char *evidence, const char *reason,
                   Error *error)
{
    return FAIL(error, CAUSE_CANNOT_START,
                "task %s is refused: it is a %s task (%s). %s. `capture` can still save the task",
                task->name, kind, evidence, reason);
}

bool task_find_container(Arena *arena, Task *task, Error *error)
{
    const char *evidence = evidence_of(arena, &virtualbox, task);
    if (evidence)
        return refuse(task, "VirtualBox", evidence,
                      "Its wrapper would take over the live client's virtual machine of the same "
                      "name and destroy it",
                      error);
    evidence = evidence_of(arena, &docker, task);
    if (!evidence)
        return true;
    if (!runs_docker_wrapper(task) || task->platform != &linux_platform)
        return refuse(task, "Docker", evidence,
                      "Its program is not docker_wrapper for Linux, so it cannot be kept from the "
                      "live client's container of the same name; --app can name that wrapper",
                      error);
    Words argv = task_argv(arena, task);
    ContainerJob job = {option_value(argv, "--dockerfile", "Dockerfile"),
                        option_value(argv, "--config", "job.toml")};
    task->container = ARENA_COPY(arena, job);
    return true;
}

void task_copy_files_for_payload(Task *task, size_t described)
{
    if (described == task->files.count || !runs_docker_wrapper(task))
        return;
    for (TaskFile *file = task->files.items + described;
         file < task->files.items + task->files.count; file++)
        file->copy_file |= file->role == ROLE_INPUT || file->role == ROLE_OUTPUT;
}

const char *without_private_prefix(const char *name)
{
    if (!starts_with(name, PRIVATE_NAME_START))
        return name;
    const char *digits = name + strlen(PRIVATE_NAME_START);
    return strspn(digits, "0123456789abcdef") == 16 && digits[16] == '_' ? digits + 17 : name;
}

/* A slot that was copied away has these files, but nothing that describes them. */
static const char *given_path(Arena *arena, const Task *task, const char *staged, const char *name)
{
    name += starts_with(name, "./") ? 2 : 0;
    const TaskFile *file = task_find_file(task, ROLE_APP, name);
    file = file ? file : task_find_file(task, ROLE_INPUT, name);
    if (file || !task->resume || !path_stays_inside(name))
        return !file ? NULL : staged ? path_join(arena, staged, file->name) : file->source;
    const char *path = path_join(arena, task->checkpoint.directory, name);
    return is_file(path) ? path : NULL;
}

/* This only looks ahead, for the images to provide. The build itself is checked again, with the
 * arguments that the wrapper really gives. */
static Words build_arguments(Arena *arena, const char *settings)
{
    enum { MOST_SETTINGS_BYTES = 16 << 10 };
    Words arguments = {0};
    const char *text = settings ? file_head(arena, settings, MOST_SETTINGS_BYTES) : "";
    FOR_EACH (line, text_split(arena, text, "\n")) {
        Words words = text_split(arena, *line, " \t\r\"'\\");
        if (!words.count || !starts_with(words.items[0], "build_args"))
            continue;
        for (size_t i = 1; i < words.count; i++)
            if (starts_with(words.items[i], "--build-arg="))
                words_add(arena, &arguments, strchr(words.items[i], '=') + 1);
            else if (text_equal(words.items[i - 1], "--build-arg"))
                words_add(arena, &arguments, words.items[i]);
    }
    return arguments;
}

bool container_read_dockerfile(Arena *arena, const Task *task, const char *staged,
                               Dockerfile *dockerfile, Error *error)
{
    const ContainerJob *job = task->container;
    const char *path = given_path(arena, task, staged, job->dockerfile);
    if (!path)
        return FAIL(
            error, CAUSE_CANNOT_START,
            "task %s cannot run: it is a Docker task with no %s; give one with --input %s=PATH",
            task->name, job->dockerfile, job->dockerfile);
    Words arguments = build_arguments(arena, given_path(arena, task, staged, job->settings));
    /* A run that cannot begin is removed, so its copy of the file is no use to name. */
    return dockerfile_read(arena, path, arguments, dockerfile, error) ||
           FAIL(error, error->cause, "%s", text_replace(arena, error->text, path, job->dockerfile));
}
