#include "replay/in_container.h"

#include "base/path.h"
#include "base/temporary.h"
#include "base/variables.h"
#include "gpu/forcing.h"
#include "inspect/libraries.h"
#include "replay/opencl_folder.h"
#include "task/container.h"
#include "tool/in_container.h"
#include "watch/payload_facts.h"

#include <math.h>
#include <string.h>

/* These are for finding the engine and its files, and would harm the image's own. */
#define HOST_ONLY "PATH=*|HOME=*|TMPDIR=*|XDG_*|LD_LIBRARY_PATH=*"
#define DRIVER_CHOICE "OCL_ICD_VENDORS=*|OPENCL_VENDOR_PATH=*|OCL_ICD_FILENAMES=*"

static bool has_probes(const ProbeOptions *probes)
{
    return probes->trace || probes->record || probes->cpu_as_gpu ||
           forces_api(&probes->forcing, FORCED_OPENCL) || forces_api(&probes->forcing, FORCED_CUDA);
}

bool container_memory_folder(Arena *arena, const Setup *setup, const ProbeOptions *probes,
                             const char **folder, Error *error)
{
    return !setup->app.runtime->payload || !has_probes(probes) ||
           make_temporary_directory(arena, path_real(arena, "/dev/shm"), folder, error);
}

static void add_users_variables(Arena *arena, const Setup *setup, PayloadNeeds *needs)
{
    FOR_EACH (variable, setup->user_variables)
        if (!matches_any(HOST_ONLY, *variable) &&
            !runtime_reads_variable(text_slice(arena, *variable, strcspn(*variable, "="))))
            words_add(arena, &needs->variables, *variable);
}

static void add_drivers(Arena *arena, const Setup *setup, const OpenclChoice *choice,
                        PayloadNeeds *needs)
{
    LibrarySearch search = {"/proc/self/exe", ".",
                            variable_value(setup->app.variables, "LD_LIBRARY_PATH")};
    FOR_EACH (variable, setup->app.variables)
        if (matches_any(DRIVER_CHOICE, *variable))
            words_add(arena, &needs->variables, *variable);
    words_add(arena, &needs->visible, path_join(arena, setup->run.root, OPENCL_DRIVER_FOLDER));
    FOR_EACH (driver, choice->drivers) {
        const char *path = *driver->library == '/' ? driver->library
                                                   : find_library(arena, &search, driver->library);
        if (is_file(path ? path : ""))
            words_add_once(arena, &needs->visible, path);
        words_add(arena, &needs->drivers, path ? path : driver->library);
    }
}

/* The lists of libraries hold the host's own too, which mean nothing in the image. */
static const char *only_ours(Arena *arena, const char *list, const char *installation)
{
    Words ours = {0};
    FOR_EACH (path, text_split(arena, list, ":"))
        if (path_is_within(*path, installation))
            words_add(arena, &ours, *path);
    return words_join(arena, ours, ":");
}

static void add_probe_variable(Arena *arena, const char *variable, const char *installation,
                               PayloadNeeds *needs)
{
    const char *name = text_slice(arena, variable, strcspn(variable, "="));
    const char *value = variable + strlen(name) + 1;
    if (matches_any("LD_LIBRARY_PATH|OPENCL_LAYERS", name)) {
        value = only_ours(arena, value, installation);
    } else if (matches_any(PROBE_MEMORY_VARIABLE "|" RECORD_RING_VARIABLE, name)) {
        words_add(arena, &needs->writable, value);
    } else if (matches_any(LOADER_VARIABLE "|" CUDA_DRIVER_VARIABLE, name)) {
        words_add(arena, &needs->below_host_files, value);
        value = text_format(arena, HOST_FILES "%s", value);
    }
    words_format(arena, &needs->probe_variables, "%s=%s", name, value);
}

static void add_probes(Arena *arena, const Setup *setup, Words with_probes, const GpuWatch *gpu,
                       PayloadNeeds *needs)
{
    const char *opencl = installed_file(arena, OPENCL_PROBE);
    const char *installation = path_directory(arena, opencl);
    needs->probe = is_file(opencl) ? opencl : installed_file(arena, CUDA_PROBE);
    words_add(arena, &needs->visible, installation);
    FOR_EACH (variable, with_probes)
        if (!words_contain(setup->app.variables, *variable))
            add_probe_variable(arena, *variable, installation, needs);
    if (gpu->probes.shared)
        FOR_EACH (cupti, text_split(arena, gpu->probes.shared->settings.cupti_paths, "\n"))
            if (is_file(*cupti))
                words_add_once(arena, &needs->visible, *cupti);
}

static bool check_report_places(Arena *arena, ExpectedReports reports, const ToolPlan *plan,
                                Error *error)
{
    FOR_EACH (report, reports)
        if (!path_is_within(path_resolved(arena, report->path), plan->directory))
            return FAIL(error, CAUSE_USAGE,
                        "in a container, %s can write only in the run's tool/ folder, and not to "
                        "%s; give the file a name without a folder, or none",
                        plan->name, report->path);
    return true;
}

static bool add_tool(Arena *arena, const Setup *setup, const ReplayOptions *options,
                     PayloadFacts *facts, PayloadNeeds *needs, ToolPlan *plan, Error *error)
{
    ToolRequest wanted = {.words = options->tool,
                          .app_argv = WORDS(arena, APP_PLACEHOLDER),
                          .app_program = APP_PLACEHOLDER,
                          .slot_directory = ".",
                          .tool_directory = setup->run.tool,
                          .runtime = setup->app.runtime->name};
    ContainedTool tool;
    if (!tool_plan(arena, &wanted, plan, error) ||
        !tool_check_injection(plan, options->probes.trace, error) ||
        !tool_contain(arena, plan, HOST_FILES, &tool, error) ||
        !check_report_places(arena, plan->reports, plan, error) ||
        !check_report_places(arena, plan->logs, plan, error))
        return false;
    needs->tool = tool.argv;
    needs->tool_trial = tool.trial;
    needs->tool_name = plan->name;
    needs->tool_needs_dynamic_command = plan->known->crashes_below_static;
    needs->below_host_files = tool.folders;
    needs->log = facts->log = plan->log;
    facts->tool_files = HOST_FILES;
    words_add(arena, &needs->writable, plan->directory);
    words_extend(arena, &needs->variables, plan->variables);
    return true;
}

bool put_in_container(Arena *arena, const Setup *setup, const ReplayOptions *options,
                      Words with_probes, WatchRequest *request, const ToolPlan **tool, Error *error)
{
    if (options->limits.stop_at_checkpoint || options->probes.window.from_checkpoint)
        return FAIL(error, CAUSE_USAGE,
                    "a container's task reports no checkpoints, so a run cannot wait for one: its "
                    "wrapper claims one every 10 s, whatever the program has saved");
    PayloadFacts facts = {.setup = &setup->app,
                          .now.seconds = NAN,
                          .has_network = options->runtime.has_container_network,
                          .log = path_join(arena, setup->run.results, CONTAINER_LOG),
                          .build_log = path_join(arena, setup->run.results, IMAGE_BUILD_LOG)};
    PayloadNeeds needs = {.log = facts.log, .build_log = facts.build_log};
    add_users_variables(arena, setup, &needs);
    if (options->tool.count) {
        ToolPlan *plan = arena_alloc(arena, sizeof *plan);
        if (!add_tool(arena, setup, options, &facts, &needs, plan, error))
            return false;
        *tool = plan;
    }
    if (options->opencl)
        add_drivers(arena, setup, options->opencl, &needs);
    if (has_probes(&options->probes))
        add_probes(arena, setup, with_probes, request->gpu, &needs);
    request->payload = ARENA_COPY(arena, facts);
    return setup->app.runtime->payload->provide(arena, &setup->app, &needs, error);
}
