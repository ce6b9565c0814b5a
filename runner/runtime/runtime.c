#include "runtime/runtime.h"

#include "base/path.h"
#include "runtime/container/container.h"
#include "runtime/wine/wine.h"
#include "task/slot_files.h"

static const Runtime native_runtime = {.name = "native",
                                       .platform = &linux_platform,
                                       .runs_program = runs_program,
                                       .executes_program = true};

/* The last row that suits a task runs it. */
static const Runtime *const runtimes[] = {&native_runtime, &wine_runtime, &container_runtime};

const Runtime *runtime_of(const Task *task)
{
    const Runtime *runtime = &native_runtime;
    FOR_EACH_ROW (row, runtimes)
        if ((*row)->platform == task->platform && (!(*row)->suits || (*row)->suits(task)))
            runtime = *row;
    return runtime;
}

bool runtime_check_use(const Task *task, RuntimeUse use, Error *error)
{
    const Runtime *runtime = runtime_of(task);
    return !runtime->check_use || runtime->check_use(task, use, error);
}

bool runtime_prepare(Arena *arena, const RuntimeOptions *options, const char *run_directory,
                     Slot *slot, Words variables, RuntimeSetup *setup, Error *error)
{
    const Runtime *runtime = runtime_of(slot->task);
    slot->view = runtime->view;
    *setup = (RuntimeSetup){
        .runtime = runtime,
        .slot = slot,
        .view = runtime->view,
        .directory = runtime->folder ? path_join(arena, run_directory, runtime->folder) : NULL,
        .program = slot->program,
        .argv = slot_argv(arena, slot),
        .variables = variables,
        .base_environment = options->base_environment,
        .stderr_path = slot_path(arena, slot, STDERR_FILE)};
    if (runtime->prepare && !runtime->prepare(arena, options, setup, error))
        return false;
    slot->view = setup->view;
    return true;
}

Words runtime_environment(Arena *arena, const Runtime *runtime, Words variables)
{
    return variables_without(arena, environment_with(arena, variables), runtime->unset_variable);
}

Words launch_environment(Arena *arena, const RuntimeSetup *setup, Words variables)
{
    Words environment = environment_over(arena, setup->base_environment, variables);
    return variables_without(arena, environment, setup->runtime->unset_variable);
}

bool runtime_reads_variable(const char *name)
{
    FOR_EACH_ROW (row, runtimes)
        if (matches_any((*row)->variables, name))
            return true;
    return false;
}

bool runtime_variable_chooses_programs(const char *name)
{
    FOR_EACH_ROW (row, runtimes)
        if (matches_any((*row)->program_variables, name))
            return true;
    return false;
}

Words runtime_folders(Arena *arena)
{
    Words folders = {0};
    FOR_EACH_ROW (row, runtimes)
        if ((*row)->folder)
            words_add(arena, &folders, (*row)->folder);
    return folders;
}

HostParts runtime_parts(Arena *arena)
{
    HostParts parts = {0};
    FOR_EACH_ROW (row, runtimes)
        if ((*row)->list_parts)
            (*row)->list_parts(arena, &parts);
    return parts;
}

Description runtime_describe(Arena *arena, const LibrarySearch *search)
{
    Description description = describe_program(arena, search);
    FOR_EACH_ROW (row, runtimes)
        if ((*row)->check_program && !description.obstacle)
            (*row)->check_program(arena, &description);
    return description;
}
