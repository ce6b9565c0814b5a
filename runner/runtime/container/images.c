/* Provides the base images of a build, from the task, from the user's own store, or by a pull. */
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "runtime/container/container.h"
#include "runtime/container/engine.h"
#include "task/adjust.h"
#include "task/container.h"

#include <unistd.h>

/* The engine is given this short name in its working directory, since it would take a colon in a
 * path for the beginning of an image's name. */
#define ARCHIVE "base" IMAGE_ARCHIVE_ENDING

static bool has_image(Arena *arena, const Engine *engine, const char *image)
{
    return engine_run(arena, engine, WORDS(arena, "image", "inspect", "--format={{.Id}}", image),
                      NULL, IGNORED_ERROR);
}

static const char *user_folder(Arena *arena, const char *variable, const char *in_home)
{
    const char *chosen = getenv(variable), *home = getenv("HOME");
    return !is_empty(chosen) ? chosen : path_join(arena, home ? home : "/", in_home);
}

/* Asking podman would make a store for a user who has none. */
static bool user_has_image(Arena *arena, const Engine *own, const char *image)
{
    const char *data = geteuid() ? user_folder(arena, "XDG_DATA_HOME", ".local/share") : "/var/lib";
    const char *settings = geteuid() ? user_folder(arena, "XDG_CONFIG_HOME", ".config") : "/etc";
    return (!own->is_podman || getenv("CONTAINERS_STORAGE_CONF") ||
            is_directory(path_join(arena, data, "containers/storage")) ||
            is_file(path_join(arena, settings, "containers/storage.conf"))) &&
           has_image(arena, own, image);
}

static bool save(Arena *arena, const Engine *own, const char *image, Error *error)
{
    return engine_run(arena, own, WORDS(arena, "save", "--output", ARCHIVE, image), NULL, error);
}

static bool load(Arena *arena, const Engine *engine, Error *error)
{
    bool loaded = engine_run(arena, engine, WORDS(arena, "load", "--input", ARCHIVE), NULL, error);
    remove_file(path_join(arena, engine->directory, ARCHIVE));
    return loaded;
}

static Words task_archives(Arena *arena, const Task *task)
{
    Words names = {0};
    FOR_EACH (file, task->files)
        if (file->role == ROLE_PROJECT && ends_with(file->name, IMAGE_ARCHIVE_ENDING))
            words_add(arena, &names, file->name);
    return names;
}

static bool lacks_image(const Engine *engine, const char *image, const char *remedy, Error *error)
{
    return check_interrupt(error) &&
           FAIL(error, CAUSE_MISSING_INPUT,
                "the task's base image %s is not among your %s images; %s", image,
                path_name(engine->program), remedy);
}

static bool provide(Arena *arena, const Engine *engine, const char *image, bool may_pull,
                    Error *error)
{
    Engine own;
    if (!engine_find(arena, path_name(engine->program), engine->directory, &own, error))
        return false;
    if (user_has_image(arena, &own, image))
        return !engine->is_podman ||
               (save(arena, &own, image, error) && load(arena, engine, error));
    if (may_pull)
        return engine_run(arena, engine, WORDS(arena, "pull", "--quiet", image), NULL, error);
    return lacks_image(engine, image,
                       engine->is_podman
                           ? "--pull downloads it, and --project-file NAME" IMAGE_ARCHIVE_ENDING
                             " takes it from a file that `podman save` wrote"
                           : "--pull downloads it",
                       error);
}

/* Docker has only one store. An archive could give the names of the live client's images to other
 * images there, so loading one is left to the user. */
bool images_provide(Arena *arena, const Engine *engine, const Slot *slot, Words images,
                    bool may_pull, Error *error)
{
    Words archives = task_archives(arena, slot->task);
    FOR_EACH (name, engine->is_podman ? archives : (Words){0})
        if (!make_symbolic_link(path_join(arena, slot->project_directory, *name),
                                path_join(arena, engine->directory, ARCHIVE), error) ||
            !load(arena, engine, error))
            return FAIL(error, error->cause, "%s: %s", *name, text_copy(arena, error->text));
    FOR_EACH (image, images) {
        if ((archives.count && has_image(arena, engine, *image)) ||
            provide(arena, engine, *image, may_pull, error))
            continue;
        if (archives.count && !engine->is_podman && error->cause == CAUSE_MISSING_INPUT)
            error_set(error, error->cause,
                      "%s. The task brings %s, which podman would use; if you trust it, `docker "
                      "load --input FILE` adds it to Docker's images",
                      text_copy(arena, error->text), words_join(arena, archives, ", "));
        return false;
    }
    return true;
}

bool check_images(Arena *arena, const Engine *engine, Words images, Error *error)
{
    FOR_EACH (image, images)
        if (!has_image(arena, engine, *image))
            return lacks_image(engine, *image, "pull it first", error);
    return true;
}

bool check_downloads(const Engine *engine, const Dockerfile *dockerfile, Error *error)
{
    return !dockerfile->download || engine->has_network ||
           FAIL(error, CAUSE_CANNOT_START,
                "the task's Dockerfile downloads %.200s; --container-network allows that",
                dockerfile->download);
}

/* The image that the live client has built is never saved, since a COPY step may have put the
 * account's key into it. */
bool container_add_images(Arena *arena, Task *task, const RuntimeOptions *options,
                          const char *folder, Error *error)
{
    Engine own;
    Dockerfile dockerfile;
    if (!task_find_container(arena, task, error))
        return false;
    if (!task->container)
        return FAIL(error, CAUSE_USAGE, "--image: task %s runs in no container", task->name);
    if (task_archives(arena, task).count)
        return true;
    if (!container_read_dockerfile(arena, task, NULL, &dockerfile, error) ||
        !engine_find(arena, options->container_engine, folder, &own, error))
        return false;
    FOR_EACH (image, dockerfile.images) {
        const char *path = text_format(arena, "%s/base-%td" IMAGE_ARCHIVE_ENDING, folder,
                                       image - dockerfile.images.items + 1);
        if (!user_has_image(arena, &own, *image))
            return lacks_image(&own, *image, "pull it first", error);
        if (!save(arena, &own, *image, error) ||
            !move_path(path_join(arena, folder, ARCHIVE), path, MOVE_TO_NEW_NAME, error))
            return false;
        task_add_source(arena, task, ROLE_PROJECT, path);
    }
    return true;
}
