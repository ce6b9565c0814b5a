#include "runtime/container/container.h"

#include "base/path.h"
#include "base/variables.h"
#include "base/write.h"
#include "runtime/container/engine.h"
#include "runtime/container/inside.h"
#include "task/container.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    Engine engine;
    Child cleaner;
    bool has_begun;
} ContainerRun;

static bool is_container_task(const Task *task)
{
    return task->container;
}

static bool check_use(const Task *task, RuntimeUse use, Error *error)
{
    const char *reason = NULL;
    if (use.is_prepared)
        reason = "`prepare` would leave its wrapper to start by itself, where it could take over "
                 "the live client's container and destroy it";
    else if (!use.has_client)
        reason = "with --standalone or --plain its wrapper would wait for ever for a client before "
                 "it builds the image";
    else if (use.is_in_service)
        reason = "the engine needs mounts and namespaces that the sandbox of --service cannot give";
    else if (use.is_disturbed)
        reason = "`stress` and --disturb would test nothing of it, since its wrapper only freezes "
                 "the container and reports checkpoints that were never made";
    return !reason ||
           FAIL(error, CAUSE_CANNOT_START,
                "task %s is refused: it is a Docker task, and %s; plain `run` replays it",
                task->name, reason);
}

static void finish_run(void *state)
{
    cleaner_finish(&((ContainerRun *)state)->cleaner);
}

/* The names in init_data.xml are private too, in case a wrapper ever finds the real engine. */
static bool lead_wrapper_to_us(Arena *arena, const Engine *engine, RuntimeSetup *setup,
                               Error *error)
{
    const char *folder = path_join(arena, engine->temporary, "bin");
    if (!make_new_directory(folder, 0700, error) || !engine_describe(engine, error))
        return false;
    FOR_EACH (name, WORDS(arena, "podman", "docker", "ping"))
        if (!make_symbolic_link(path_real(arena, "/proc/self/exe"), path_join(arena, folder, *name),
                                error))
            return false;
    const char *search_path = variable_value(setup->variables, "PATH");
    variables_put(
        arena, &setup->variables,
        text_format(arena, "PATH=%s:%s", folder, search_path ? search_path : engine->search_path));
    variables_put(arena, &setup->variables,
                  text_format(arena, ENGINE_VARIABLE "=%s", engine->temporary));
    setup->view.name_prefix = text_format(arena, "%s_", engine->name);
    /* The wrapper asks only that there is a version. */
    setup->view.host_facts = WORDS(arena, "docker_version=unknown",
                                   engine->is_podman ? "docker_type=2" : "docker_type=1");
    return true;
}

static bool prepare(Arena *arena, const RuntimeOptions *options, RuntimeSetup *setup, Error *error)
{
    const Slot *slot = setup->slot;
    ContainerRun *run = setup->state = arena_alloc(arena, sizeof *run);
    Engine *engine = &run->engine;
    Dockerfile dockerfile;
    if (!container_read_dockerfile(arena, slot->task, slot->project_directory, &dockerfile,
                                   error) ||
        !engine_find(arena, options->container_engine, setup->directory, engine, error))
        return false;
    engine->has_network = options->has_container_network;
    engine_make_private(arena, engine, slot->data_directory);
    arena_on_release(arena, finish_run, run);
    if (check_downloads(engine, &dockerfile, error) &&
        make_directories(setup->directory, 0777, error) &&
        cleaner_start(engine, &run->cleaner, error) && engine_open(arena, engine, error) &&
        images_provide(arena, engine, slot, dockerfile.images, options->pulls_images, error) &&
        lead_wrapper_to_us(arena, engine, setup, error))
        return true;
    finish_run(run);
    return false;
}

/* The container of an earlier start was killed with it, so the wrapper must make a new one. */
static bool begin(Arena *arena, const RuntimeSetup *setup, const Launch *launch, bool shares_memory,
                  Error *error)
{
    (void)arena, (void)launch, (void)shares_memory, (void)error;
    ContainerRun *run = setup->state;
    if (run->has_begun)
        remove_container(&run->engine);
    run->has_begun = true;
    container_forget_payload(setup);
    return true;
}

static void clean_up(const RuntimeSetup *setup)
{
    finish_run(setup->state);
}

static void list_parts(Arena *arena, HostParts *parts)
{
    Engine engine = {0};
    engine_find(arena, NULL, "/", &engine, IGNORED_ERROR);
    *LIST_ADD(arena, parts) = (HostPart){"Container engine", engine.program,
                                         "Docker tasks cannot start", "install the package podman"};
    if (!engine.is_podman)
        return;
    const char *network = podman_network(arena);
    *LIST_ADD(arena, parts) =
        (HostPart){"Container network", network ? path_of_command(arena, network) : NULL,
                   "--container-network does not work", "install the package slirp4netns"};
    if (geteuid() != 0)
        *LIST_ADD(arena, parts) =
            (HostPart){"Container users", path_of_command(arena, "newuidmap"),
                       "podman cannot load an image whose files have several owners, as most do",
                       "install the package uidmap"};
}

const Runtime container_runtime = {
    .name = "container",
    .platform = &linux_platform,
    .suits = is_container_task,
    .check_use = check_use,
    .folder = "container",
    .prepare = prepare,
    .begin = begin,
    .runs_program = runs_program,
    .executes_program = true,
    .services = "conmon|podman*|docker|runc*|crun*|catatonit|slirp4netns|pasta*|fuse-overlayfs",
    .payload = &container_payload,
    .clean_up = clean_up,
    .list_parts = list_parts};
