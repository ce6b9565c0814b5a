#include "doctor/doctor.h"

#include "base/child.h"
#include "base/path.h"
#include "driver/survey.h"
#include "gpu/probes.h"
#include "player/channel.h"
#include "runtime/runtime.h"
#include "service/namespaces.h"
#include "slot/environment.h"
#include "task/adjust.h"
#include "task/catalog.h"
#include "task/data_directory.h"
#include "tool/known.h"

#include <stdlib.h>
#include <string.h>

/* Gives the first word that looks like 13.1, unless a later one follows the word "version". */
static const char *version_in(Arena *arena, const char *text)
{
    Words words = text_split(arena, text, " \t\r\n,()");
    const char *version = NULL;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i] + strcspn(words.items[i], "0123456789");
        word = text_slice(arena, word, strlen(word) - ends_with(word, "."));
        if (strchr(words.items[i], '/') ||
            !matches_any("[0-9].[0-9]*|[0-9][0-9].[0-9]*|20[0-9][0-9].[0-9]*", word))
            continue;
        if (i && strcasecmp(words.items[i - 1], "version") == 0)
            return word;
        version = version ? version : word;
    }
    return version;
}

static FoundTool find_tool(Arena *arena, const char *name)
{
    const KnownTool *known = known_tool_named(name);
    FoundTool tool = {
        name, find_tool_program(arena, known_tool_preset(arena, known, name).items[0]), NULL};
    if (!tool.path)
        return tool;
    Words argv = WORDS(arena, tool.path, known->version_flag ? known->version_flag : "--version");
    ChildCommand command = {argv, environment_with(arena, WORDS(arena, "LC_ALL=C")), .seconds = 10};
    tool.version = version_in(arena, command_output(arena, &command, NULL));
    return tool;
}

static HostCheck data_directory(Arena *arena, const char *path)
{
    SCOPED_ARENA(scratch);
    Catalog catalog;
    Error error;
    if (!catalog_load(&scratch, path, &catalog, &error))
        return (HostCheck){path, "unreadable", text_copy(arena, error.text),
                           "name another with --data-dir if this is not the one"};
    return (HostCheck){.name = path,
                       .value = text_format(arena, "%zu task%s", catalog.tasks.count,
                                            plural(catalog.tasks.count))};
}

static HostCheck check_part(HostPart part)
{
    return part.path && is_file(part.path)
               ? (HostCheck){.name = part.name, .value = part.path}
               : (HostCheck){part.name, "missing", part.problem, part.remedy};
}

static HostChecks parts_of_build(Arena *arena)
{
    LibrarySearch search = {"/proc/self/exe", ".", getenv("LD_LIBRARY_PATH")};
    Words cupti = find_cupti(arena, library_directories(arena, &search));
    const char *loader = find_library(arena, &search, "libOpenCL.so.1");
    const HostPart probes[] = {
        {"CUDA probe", installed_file(arena, CUDA_PROBE), "--gpu-trace does not work",
         "install boinc-replay whole, with its lib folder"},
        {"CUPTI", cupti.count ? cupti.items[0] : NULL,
         "--gpu-trace cannot see into CUDA apps (--record does not need it)",
         "install the CUDA Toolkit's cuda-cupti package, or Debian's libcupti-dev"},
        {"CUDA recorder", installed_file(arena, CUDA_STAND_IN),
         "--record and --cuda-force do not work for CUDA apps",
         "install boinc-replay whole, with its lib folder"},
        {"OpenCL probe", installed_file(arena, OPENCL_PROBE),
         "--gpu-trace and --record cannot see into OpenCL apps, and --cpu-as-gpu does not work",
         "install opencl-c-headers and build again"},
        {"Player", installed_file(arena, PLAYER_PROGRAM), "play, extract and explain do not work",
         "install boinc-replay whole, with its lib folder"},
        {"bubblewrap", path_of_command(arena, BUBBLEWRAP), "--service does not work",
         "install the package bubblewrap"}};
    HostParts of_runtimes = runtime_parts(arena);
    HostChecks parts = {0};
    FOR_EACH_ROW (part, probes)
        *LIST_ADD(arena, &parts) = check_part(*part);
    FOR_EACH (part, of_runtimes)
        *LIST_ADD(arena, &parts) = check_part(*part);
    HostCheck *last = LIST_ADD(arena, &parts);
    *last = check_part((HostPart){"OpenCL loader", loader, "OpenCL apps cannot start",
                                  "install ocl-icd-libopencl1"});
    if (loader && !loader_has_layers(loader))
        last->value =
            text_format(arena, "%s (no layers, so the probe stands in front of it)", loader);
    return parts;
}

HostReport examine_host(Arena *arena, const TaskRequest *request)
{
    const char *data_dir = request->data_dir;
    HostReport host = {
        .inventory =
            gpu_inventory(arena, &(DriverUser){.variables = request->environment}, request->opencl),
        .settings = kernel_settings(arena),
        .parts = parts_of_build(arena)};
    FOR_EACH (name, known_tool_names(arena))
        *LIST_ADD(arena, &host.tools) = find_tool(arena, *name);
    FOR_EACH (path, data_dir ? WORDS(arena, data_dir) : usual_data_directories(arena))
        *LIST_ADD(arena, &host.data_directories) = data_directory(arena, *path);
    return host;
}

/* The program's own folder is searched for libraries, as the project's directory is in a run. */
static ExaminedApp examine(Arena *arena, const TaskRequest *request, const char *program)
{
    const char *ours = variable_value(request->environment, "LD_LIBRARY_PATH");
    LibrarySearch search = {program, path_directory(arena, program),
                            text_format(arena, ".:%s", ours ? ours : "")};
    DriverUser user = {words_copy(arena, request->environment), program, search.directory, NULL};
    words_format(arena, &user.variables, "LD_LIBRARY_PATH=%s", search.library_path);
    ExaminedApp app = {.description = runtime_describe(arena, &search)};
    app.drivers = drivers_of_apis(arena, app.description.gpu_apis, chosen_drivers(request->opencl),
                                  user.variables);
    examine_drivers(arena, &user, &app.drivers);
    return app;
}

bool examine_apps(Arena *arena, const TaskRequest *request, ExaminedApps *apps, Error *error)
{
    const char *given = request->program ? request->program : request->app_name;
    if (is_file(given)) {
        *LIST_ADD(arena, apps) = examine(arena, request, given);
        return true;
    }
    const char *path = request->data_dir ? request->data_dir : default_data_directory(arena);
    Catalog catalog = {0};
    Profiles profiles = {0};
    if (!request->program && path &&
        (!profiles_load(arena, &profiles, error) || !catalog_load(arena, path, &catalog, error)))
        return false;
    FOR_EACH (version, catalog.versions) {
        const TaskFile *program = task_program(version);
        if (program && is_file(program->source) && task_is_of_app(&profiles, version, given))
            *LIST_ADD(arena, apps) = examine(arena, request, program->source);
    }
    return apps->count ||
           FAIL(error, CAUSE_MISSING_INPUT,
                "--app: %s is neither a file nor the name of an installed app", given);
}
