#include "replay/in_service.h"

#include "base/destination.h"
#include "base/path.h"
#include "slot/job_variables.h"
#include "task/data_directory.h"

#include <stdlib.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH="

Words variables_in_service(Arena *arena, const Sandbox *sandbox, Words users)
{
    if (!sandbox)
        return users;
    Words variables = WORDS(arena, LIBRARY_PATH);
    FOR_EACH (variable, sandbox->environment)
        if (starts_with(*variable, LIBRARY_PATH))
            variables.items[0] = *variable;
    words_extend(arena, &variables, users);
    return variables;
}

/* To open one of these would undo what the unit says about it. */
static bool is_shared_folder(Arena *arena, const char *folder)
{
    const char *home = getenv("HOME");
    const char *const shared[] = {"/tmp", "/var/tmp", "/home", is_empty(home) ? "/root" : home};
    FOR_EACH_ROW (path, shared)
        if (path_is_within(path_real(arena, *path), folder))
            return true;
    return false;
}

/* A tool keeps its libraries beside its program, or beside the bin folder that holds it. */
static const char *installation_of(Arena *arena, const char *program)
{
    const char *folder = path_directory(arena, program), *above = path_directory(arena, folder);
    if (text_equal(path_name(folder), "bin") && !is_shared_folder(arena, above))
        return above;
    return is_shared_folder(arena, folder) ? program : folder;
}

static bool add_report_folders(Arena *arena, ExpectedReports reports, const char *root,
                               RunPaths *paths, Words *warnings, Error *error)
{
    FOR_EACH (report, reports) {
        const char *folder = path_real(arena, path_directory(arena, report->path));
        if (path_is_within(folder, root) || path_is_within(folder, "/dev") ||
            words_contain(paths->writable, folder))
            continue;
        if (is_shared_folder(arena, folder))
            return FAIL(error, CAUSE_USAGE,
                        "with --service, the tool cannot write %s, because the app could then "
                        "write in all of %s; name a folder of its own, or none",
                        report->path, folder);
        words_add(arena, &paths->writable, folder);
        words_format(arena, warnings,
                     "%s is writable in the service's sandbox, for the tool's report", folder);
    }
    return true;
}

static bool add_paths_of_tool(Arena *arena, const ToolPlan *tool, const char *root, RunPaths *paths,
                              Words *warnings, Error *error)
{
    words_add(arena, &paths->writable, tool->directory);
    const char *program = tool->argv.items[0];
    words_add(arena, &paths->visible, installation_of(arena, path_real(arena, program)));
    words_add(
        arena, &paths->visible,
        installation_of(arena, path_join(arena, path_real(arena, path_directory(arena, program)),
                                         path_name(program))));
    return add_report_folders(arena, tool->reports, root, paths, warnings, error) &&
           add_report_folders(arena, tool->logs, root, paths, warnings, error);
}

static Words known_clients(Arena *arena, const Task *task)
{
    Words clients = {0}, candidates = usual_data_directories(arena);
    words_add(arena, &candidates, task->data_directory);
    FOR_EACH (folder, candidates)
        if (!is_empty(*folder) && client_directory_around(arena, *folder))
            words_add(arena, &clients, client_directory_around(arena, *folder));
    return clients;
}

bool put_in_service(Arena *arena, Setup *setup, WatchRequest *request, Error *error)
{
    const char *root = setup->run.root;
    RunPaths paths = {.writable = WORDS(arena, setup->run.data),
                      .visible = WORDS(arena, root, installed_file(arena, ".")),
                      .clients = known_clients(arena, setup->slot.task)};
    if (setup->app.directory)
        words_add(arena, &paths.writable, setup->app.directory);
    words_extend(arena, &paths.writable, setup->app.shared_folders);
    Words *warnings = &setup->sandbox->service.unit.warnings;
    if (request->tool && !add_paths_of_tool(arena, request->tool, root, &paths, warnings, error))
        return false;
    request->launch.sandbox = setup->sandbox;
    if (!sandbox_open(arena, setup->sandbox, paths, setup->app.variables, error))
        return false;
    sandbox_translate(arena, setup->sandbox, setup->app.variables);
    sandbox_translate(arena, setup->sandbox, request->launch.environment);
    sandbox_translate(arena, setup->sandbox, request->launch.argv);
    return job_pass_variables(arena, &setup->slot, setup->app.variables, error);
}
