/* One process waits beside each run to remove what the engine has made. It is the same at every
 * ending, so the one that follows a SIGKILL is no rare path. */
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/write.h"
#include "runtime/container/engine.h"

#include <fcntl.h>
#include <fts.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HAS_OWN_MOUNTS = 'm', HAS_HOST_MOUNTS = 'h', ATTEMPTS = 100 };

/* As root, podman mounts each container where everyone sees it, and keeps some files in these
 * folders whatever its settings say. */
static bool make_mounts_private(void)
{
    static const char *const folders[] = {
        "/run/runc",  "/run/crun",           "/run/libpod",          "/run/containers",
        "/run/netns", "/var/lib/containers", "/var/cache/containers"};
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0)
        return false;
    FOR_EACH_ROW (folder, folders)
        if (is_directory(*folder) || make_new_directory(*folder, 0755, IGNORED_ERROR))
            mount("tmpfs", *folder, "tmpfs", 0, "mode=700");
    return true;
}

static bool has_foreign_files(const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool found = false;
    for (FTSENT *entry; walk && !found && (entry = fts_read(walk));)
        found = entry->fts_info != FTS_NS && entry->fts_statp->st_uid != geteuid();
    if (walk)
        fts_close(walk);
    return found;
}

static Words labelled(Arena *arena, const Engine *engine, const char *listing)
{
    const char *filter = text_format(arena, "--filter=label=" OWNER_LABEL "=%s", engine->name);
    Words identifiers = {0};
    FOR_EACH (line, text_split(arena,
                               engine_tidy(arena, engine,
                                           WORDS(arena, listing, "--all", "--quiet", filter)),
                               "\n"))
        if (!(*line)[strspn(*line, "0123456789abcdef")])
            words_add_once(arena, &identifiers, *line);
    return identifiers;
}

void remove_container(const Engine *engine)
{
    SCOPED_ARENA(scratch);
    Words call = WORDS(&scratch, "rm", "--force", "--volumes");
    Words which =
        engine->is_podman ? WORDS(&scratch, "--time=0", "--all") : labelled(&scratch, engine, "ps");
    words_extend(&scratch, &call, which);
    if (which.count)
        engine_tidy(&scratch, engine, call);
}

/* What a payload writes belongs to the container's root, and only a container can hand it back. */
static void return_files_from_docker(Arena *arena, const Engine *engine)
{
    engine_tidy(arena, engine,
                WORDS(arena, "run", "--rm", "--pull=never", "--network=none", "--user=0:0",
                      text_format(arena, "--label=" OWNER_LABEL "=%s", engine->name), "--volume",
                      text_format(arena, "%s:/replay", engine->data_directory), "--entrypoint=sh",
                      engine->name, "-c", "chown -Rh $(stat -c %u:%g /replay) /replay"));
}

/* The daemon may still be ending a build whose client was killed, so this looks again. */
static void clean_docker(Arena *arena, const Engine *engine)
{
    remove_container(engine);
    if (geteuid() != 0 && has_foreign_files(engine->data_directory))
        return_files_from_docker(arena, engine);
    Words images;
    for (int round = 0; round < 10 && (images = labelled(arena, engine, "images")).count; round++) {
        Words call = WORDS(arena, "rmi", "--force", "--no-prune");
        words_extend(arena, &call, images);
        if (!*engine_tidy(arena, engine, call))
            sleep_seconds(0.3);
        remove_container(engine);
    }
}

/* The guardian has ended these already, unless it was killed too. */
static bool kill_podman_processes(const Engine *engine)
{
    SCOPED_ARENA(scratch);
    const char *mark = engine_mark(&scratch, engine);
    bool found = false;
    FOR_EACH (pid, all_processes(&scratch)) {
        SCOPED_ARENA(own);
        uint64_t started = process_start_time(*pid);
        if (started < process_start_time(getpid()))
            continue;
        Buffer variables = file_part(&own, process_path(&own, *pid, 0, "environ"), 0, 1 << 20);
        if (!variables.count || !memmem(variables.items, variables.count, mark, strlen(mark) + 1))
            continue;
        FOR_EACH (below, process_descendants(&own, *pid))
            signal_process(*below, process_start_time(*below), SIGKILL);
        signal_process(*pid, started, SIGKILL);
        found = true;
    }
    return found;
}

static bool remove_cgroup(Arena *arena, const char *path)
{
    FOR_EACH (name, directory_names(arena, path))
        if (is_directory(path_join(arena, path, *name)))
            remove_cgroup(arena, path_join(arena, path, *name));
    long pid;
    FOR_EACH (
        line,
        text_split(arena, file_head(arena, path_join(arena, path, "cgroup.procs"), 1 << 20), "\n"))
        if (parse_integer(*line, &pid) && pid > 0)
            signal_process((pid_t)pid, process_start_time((pid_t)pid), SIGKILL);
    return remove_empty_directory(path) || !path_exists(path);
}

static bool remove_cgroups(const Engine *engine)
{
    SCOPED_ARENA(scratch);
    bool is_done = true;
    FOR_EACH (parent, WORDS(&scratch, "/sys/fs/cgroup", "/sys/fs/cgroup/*"))
        FOR_EACH (path, paths_matching(&scratch, path_join(&scratch, *parent, engine->name)))
            is_done &= remove_cgroup(&scratch, path_real(&scratch, *path));
    return is_done;
}

static void clean_podman(Arena *arena, const Engine *engine)
{
    remove_container(engine);
    /* A container's other users have subordinate ids, whose files the user could not remove. */
    FOR_EACH (folder, WORDS(arena, engine->data_directory, engine->directory, engine->temporary))
        if (geteuid() != 0 && has_foreign_files(*folder))
            engine_tidy(arena, engine, WORDS(arena, "unshare", "chown", "-Rh", "0:0", *folder));
    for (int attempt = 0;
         attempt < ATTEMPTS && (kill_podman_processes(engine) || !remove_cgroups(engine));
         attempt++)
        sleep_seconds(0.05);
}

static void clean_up_after_run(const void *context)
{
    const Engine *engine = context;
    SCOPED_ARENA(arena);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_PDEATHSIG, 0);
    prctl(PR_SET_NAME, "replay-cleaner");
    AUTO_CLOSE int host = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    bool has_own_mounts = engine->is_podman && geteuid() == 0 && make_mounts_private();
    if (!make_new_directory(engine->temporary, 0700, IGNORED_ERROR))
        return;
    char byte = has_own_mounts ? HAS_OWN_MOUNTS : HAS_HOST_MOUNTS;
    write_all(STDOUT_FILENO, &byte, 1);
    while (read(STDIN_FILENO, &byte, 1) > 0)
        continue;
    /* Without its settings, podman would turn to the user's own store. */
    if (!engine->is_podman)
        clean_docker(&arena, engine);
    else if (is_file(path_join(&arena, engine->temporary, "storage.conf")))
        clean_podman(&arena, engine);
    /* From out here no mount lies in these folders, so the removal cannot stray into the slot. */
    if (has_own_mounts && setns(host, CLONE_NEWNS) != 0)
        return;
    remove_tree(engine->store);
    remove_tree(engine->temporary);
}

bool cleaner_start(Engine *engine, Child *cleaner, Error *error)
{
    *cleaner = child_start(clean_up_after_run, engine);
    char byte;
    if (!cleaner->pid || read(cleaner->socket, &byte, 1) != 1)
        return FAIL(error, CAUSE_SYSTEM_ERROR, "cannot make the folder %s", engine->temporary);
    engine->mount_holder = byte == HAS_OWN_MOUNTS ? cleaner->pid : 0;
    return true;
}

/* Ctrl-C does not cut this wait short. Each of the cleaner's commands has a limit of its own. */
void cleaner_finish(Child *cleaner)
{
    if (!cleaner->pid)
        return;
    shutdown(cleaner->socket, SHUT_WR);
    waitpid(cleaner->pid, NULL, 0);
    close_descriptor(&cleaner->socket);
    cleaner->pid = 0;
}
