/* Finds the engine, gives podman a store of its own, and runs the engine's commands. */
#include "runtime/container/engine.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/variables.h"
#include "base/write.h"
#include "task/container.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define DESCRIPTION_FILE "engine"
#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./+-"
/* Each of these could lead podman to another store, or to the user's systemd. */
#define OTHER_PODMAN                                                                               \
    "CONTAINERS_CONF_OVERRIDE=*|STORAGE_*|DBUS_SESSION_BUS_ADDRESS=*|NOTIFY_SOCKET=*"
/* The first two lead podman to another host. The others are for the app and for our stand-in. */
#define NOT_FOR_ENGINE "CONTAINER_HOST=*|CONTAINER_CONNECTION=*|LD_PRELOAD=*|" ENGINE_VARIABLE "=*"

static const double copy_seconds = 3600, tidy_seconds = 120;

bool engine_find(Arena *arena, const char *wanted, const char *directory, Engine *engine,
                 Error *error)
{
    if (wanted && !matches_any("podman|docker", wanted))
        return FAIL(error, CAUSE_USAGE, "--container-engine takes podman or docker, not \"%s\"",
                    wanted);
    const char *name = wanted ? wanted : path_of_command(arena, "podman") ? "podman" : "docker";
    const char *search_path = getenv("PATH"), *host = getenv("DOCKER_HOST");
    *engine = (Engine){.program = path_of_command(arena, name),
                       .is_podman = text_equal(name, "podman"),
                       .directory = directory,
                       .search_path = search_path ? search_path : "/usr/bin:/bin"};
    if (!engine->program)
        return FAIL(error, CAUSE_CANNOT_START,
                    "a container task needs %s, which this host lacks; install the package %s",
                    wanted ? wanted : "podman or Docker",
                    text_equal(wanted, "docker") ? "docker.io" : "podman");
    return engine->is_podman || is_empty(host) || starts_with(host, "unix://") ||
           FAIL(error, CAUSE_CANNOT_START,
                "DOCKER_HOST is %s, but the container must run on this host", host);
}

/* The name holds no part of the task's, since the live wrapper takes any container whose name
 * contains its own for its own. Nor does it begin with "boinc__": a starting client removes
 * those. */
void engine_make_private(Arena *arena, Engine *engine, const char *data_directory)
{
    const char *unique = text_lower(arena, unique_name(arena) + strlen(UNIQUE_NAME_PREFIX));
    engine->name = text_format(arena, PRIVATE_NAME_START "%s", unique);
    engine->data_directory = data_directory;
    engine->temporary = path_join(arena, path_real(arena, "/tmp"), engine->name);
    /* The paths of a store go into mount options and into settings in which `$` has a meaning. */
    bool is_plain = !engine->directory[strspn(engine->directory, PLAIN_CHARACTERS)];
    engine->store = path_join(arena, is_plain ? engine->directory : engine->temporary, "store");
}

const char *engine_mark(Arena *arena, const Engine *engine)
{
    return text_format(arena, "XDG_RUNTIME_DIR=%s", engine->temporary);
}

static Words private_variables(Arena *arena, const Engine *engine)
{
    Words variables = WORDS(arena, engine_mark(arena, engine));
    const char *home = getenv("HOME");
    const char *registries =
        text_format(arena, "%s/.config/containers/registries.conf", home ? home : "");
    if (is_file(registries) && !getenv("CONTAINERS_REGISTRIES_CONF"))
        words_format(arena, &variables, "CONTAINERS_REGISTRIES_CONF=%s", registries);
    words_format(arena, &variables, "CONTAINERS_CONF=%s/containers.conf", engine->temporary);
    words_format(arena, &variables, "CONTAINERS_STORAGE_CONF=%s/storage.conf", engine->temporary);
    FOR_EACH (name,
              WORDS(arena, "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "TMPDIR"))
        words_format(arena, &variables, "%s=%s", *name, engine->store);
    return variables;
}

Words engine_environment(Arena *arena, const Engine *engine)
{
    bool is_private = engine->is_podman && engine->name;
    Words variables = is_private ? private_variables(arena, engine) : (Words){0}, kept = {0};
    words_format(arena, &variables, "PATH=%s", engine->search_path);
    FOR_EACH (variable, environment_with(arena, variables))
        if (!matches_any(NOT_FOR_ENGINE, *variable) &&
            !(is_private && matches_any(OTHER_PODMAN, *variable)))
            words_add(arena, &kept, *variable);
    return kept;
}

bool engine_enter(const Engine *engine)
{
    if (!engine->mount_holder)
        return true;
    SCOPED_ARENA(scratch);
    char directory[PATH_MAX];
    AUTO_CLOSE int mounts =
        open(text_format(&scratch, "/proc/%d/ns/mnt", engine->mount_holder), O_RDONLY | O_CLOEXEC);
    return getcwd(directory, sizeof directory) && setns(mounts, CLONE_NEWNS) == 0 &&
           chdir(directory) == 0;
}

static bool enter_folder(const void *context)
{
    const Engine *engine = context;
    return (chdir(engine->directory) == 0 || chdir("/") == 0) && engine_enter(engine);
}

static const char *output_of(Arena *arena, const Engine *engine, Words arguments, bool is_tidying,
                             int *status)
{
    ChildCommand command = {.argv = WORDS(arena, engine->program),
                            .environment = engine_environment(arena, engine),
                            .seconds = is_tidying ? tidy_seconds : copy_seconds,
                            .ignores_interrupts = is_tidying,
                            .prepare = enter_folder,
                            .context = engine};
    words_extend(arena, &command.argv, arguments);
    return command_output(arena, &command, status);
}

static const char *reason_in(Arena *arena, const char *output)
{
    /* podman's `load` calls the file's format wrong whatever has failed. */
    if (strstr(output, "insufficient UIDs or GIDs"))
        return "the image's files have several owners, for which podman needs the package uidmap "
               "and a range for your account in /etc/subuid and /etc/subgid";
    if (strstr(output, "no space left on device"))
        return "the disk is full";
    const char *reason = "it gave no reason";
    FOR_EACH (line, text_split(arena, output, "\r\n"))
        if (!starts_with(reason, "Error"))
            reason = *line;
    return reason;
}

bool engine_run(Arena *arena, const Engine *engine, Words arguments, const char **output,
                Error *error)
{
    int status;
    const char *text = output_of(arena, engine, arguments, false, &status);
    if (output)
        *output = text;
    return check_interrupt(error) &&
           (status == 0 ||
            FAIL(error, CAUSE_CANNOT_START, "`%s %s` failed: %s", path_name(engine->program),
                 words_join(arena, arguments, " "), reason_in(arena, text)));
}

const char *engine_tidy(Arena *arena, const Engine *engine, Words arguments)
{
    int status;
    const char *text = output_of(arena, engine, arguments, true, &status);
    return status == 0 ? text : "";
}

const char *podman_network(Arena *arena)
{
    return path_of_command(arena, "slirp4netns") ? "slirp4netns"
           : path_of_command(arena, "pasta")     ? "pasta"
                                                 : NULL;
}

/* podman lowers its own limit to what the kernel's setting of that name allows. */
static const char *own_limit(Arena *arena, const char *name, unsigned resource, const char *setting)
{
    struct rlimit limit = {1024, 1024};
    getrlimit(resource, &limit);
    long most = 1024;
    parse_integer(text_trim(arena, file_head(arena, path_join(arena, "/proc/sys", setting), 32)),
                  &most);
    most = limit.rlim_max < (rlim_t)most ? (long)limit.rlim_max : most;
    return text_format(arena, "\"%s=%ld:%ld\"", name, most, most);
}

/* podman would share its locks with the user's other stores, and would ask for limits that even
 * root may be denied. crun refuses a host that has both kinds of cgroup. */
static const char *podman_settings(Arena *arena, const Engine *engine)
{
    bool needs_runc = is_directory("/sys/fs/cgroup/unified") &&
                      (path_of_command(arena, "runc") || is_file("/usr/sbin/runc"));
    return text_format(arena,
                       "[containers]\nnetns = \"none\"\ndefault_ulimits = [%s, %s]\n"
                       "[engine]\n%scgroup_manager = \"cgroupfs\"\nevents_logger = \"file\"\n"
                       "lock_type = \"file\"\ntmp_dir = \"%s/state\"\n"
                       "[network]\nnetwork_config_dir = \"%s/networks\"\n",
                       own_limit(arena, "nofile", RLIMIT_NOFILE, "fs/nr_open"),
                       own_limit(arena, "nproc", RLIMIT_NPROC, "kernel/pid_max"),
                       needs_runc ? "runtime = \"runc\"\n" : "", engine->temporary,
                       engine->temporary);
}

/* Each driver has folders of its own, since podman will not change the driver of a store. */
static bool open_store(Arena *arena, const Engine *engine, const char *driver, Error *error)
{
    const char *root = path_join(arena, engine->store, driver);
    const char *settings = text_format(arena,
                                       "[storage]\ndriver = \"%s\"\ngraphroot = \"%s\"\n"
                                       "rootless_storage_path = \"%s\"\nrunroot = \"%s/%s\"\n",
                                       driver, root, root, engine->temporary, driver);
    return file_write(path_join(arena, engine->temporary, "storage.conf"), settings, 0600, error) &&
           engine_run(arena, engine, WORDS(arena, "images", "--quiet"), NULL, error);
}

bool engine_open(Arena *arena, const Engine *engine, Error *error)
{
    if (!engine->is_podman)
        return engine_run(arena, engine, WORDS(arena, "ps", "--quiet", "--last=1"), NULL, error);
    if (engine->has_network && !podman_network(arena))
        return FAIL(error, CAUSE_CANNOT_START,
                    "--container-network needs the package slirp4netns, which this host lacks");
    return make_directories(engine->store, 0700, error) &&
           file_write(path_join(arena, engine->temporary, "containers.conf"),
                      podman_settings(arena, engine), 0600, error) &&
           (open_store(arena, engine, "overlay", error) || open_store(arena, engine, "vfs", error));
}

/* Paths need not be UTF-8, so the fields are written as they are, each with a NUL after it. */
bool engine_describe(const Engine *engine, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_OUTPUT(output);
    if (!output_replace(&scratch, path_join(&scratch, engine->temporary, DESCRIPTION_FILE), 0600,
                        &output, error))
        return false;
    FOR_EACH (field, WORDS(&scratch, engine->program, engine->directory, engine->data_directory,
                           engine->store, engine->search_path, engine->has_network ? "network" : "",
                           text_format(&scratch, "%d", engine->mount_holder)))
        fwrite(*field, strlen(*field) + 1, 1, output.file);
    return output_commit(&output, error);
}

bool engine_from_description(Arena *arena, const char *temporary, Engine *engine, Error *error)
{
    const char *path = path_join(arena, temporary, DESCRIPTION_FILE);
    Buffer bytes = file_part(arena, path, 0, 1 << 20);
    Words fields = {0};
    for (size_t at = 0; at < bytes.count; at += strlen(bytes.items + at) + 1)
        words_add(arena, &fields, bytes.items + at);
    long holder;
    if (fields.count != 7 || !parse_integer(fields.items[6], &holder))
        return FAIL(error, CAUSE_SYSTEM_ERROR, "cannot read %s", path);
    *engine = (Engine){.program = fields.items[0],
                       .is_podman = text_equal(path_name(fields.items[0]), "podman"),
                       .name = path_name(temporary),
                       .directory = fields.items[1],
                       .data_directory = fields.items[2],
                       .temporary = temporary,
                       .store = fields.items[3],
                       .search_path = fields.items[4],
                       .has_network = *fields.items[5],
                       .mount_holder = (pid_t)holder};
    return true;
}
