#include "service/sandbox.h"

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/write.h"
#include "service/environment.h"
#include "service/mounts.h"
#include "service/path_rules.h"
#include "service/process_settings.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef LIST(long) Descriptors;

static void release(void *sandbox)
{
    sandbox_close(sandbox);
}

/* The run's own data directory is always writable, so no run would show this. */
static void warn_of_closed_data(Arena *arena, Service *service)
{
    const char *data = real_data_directory(arena, service);
    if (!data || !service->working_directory.text || service->state_directories.count)
        return;
    const PathRule *rule =
        path_rule_for(path_rules(arena, service, &(RunPaths){0}), path_resolved(arena, data));
    if (rule->line && (rule->kind == RULE_READ_ONLY || !rule->source))
        words_format(arena, &service->unit.warnings,
                     "%s (%s) keeps the real client from writing in its working directory %s; "
                     "if its data is there, it cannot run tasks, even if they pass here",
                     line_text(arena, rule->line), line_name(arena, rule->line), data);
}

/* Even without capabilities, root owns most files. */
static void warn_of_root(Arena *arena, Service *service)
{
    const char *user = service->user.text;
    if (geteuid() == 0 && (user ? !matches_any("root|0", user) : service->dynamic_user.value))
        words_add(arena, &service->unit.warnings,
                  "you are root, so the app may use root's files and devices, which the service's "
                  "account may not");
}

bool sandbox_plan(Arena *arena, const ServiceRequest *request, const char *data_directory,
                  Sandbox **planned, Error *error)
{
    Sandbox *sandbox = *planned = arena_alloc(arena, sizeof *sandbox);
    sandbox->namespaces = NO_NAMESPACES;
    arena_on_release(arena, release, sandbox);
    if (!service_read(arena, request, &sandbox->service, error))
        return false;
    check_process_settings(&sandbox->service);
    warn_of_closed_data(arena, &sandbox->service);
    warn_of_root(arena, &sandbox->service);
    return service_environment(arena, &sandbox->service, data_directory, &sandbox->environment,
                               error) &&
           compile_call_filters(arena, &sandbox->service, &sandbox->filters, error);
}

/* Some drivers take the home for their caches from the account, and not from HOME. It would then
 * be our own, and hidden, where the service's is not. The first entry for a number counts. */
static const char *passwd_with_home(Arena *arena, const Sandbox *sandbox, Words mounts)
{
    const struct passwd *ours = getpwuid(getuid());
    const char *home = NULL;
    FOR_EACH (variable, sandbox->environment)
        home = starts_with(*variable, "HOME=") ? *variable + strlen("HOME=") : home;
    FOR_EACH (word, mounts)
        if (text_equal(*word, "--remount-ro") && text_equal(word[1], "/etc"))
            return NULL;
    if (!home || strpbrk(home, ":\n") || !is_file("/etc/passwd") || is_symbolic_link("/etc/passwd"))
        return NULL;
    return text_format(arena, "%s:x:%u:%u::%s:/bin/sh\n%s", ours ? ours->pw_name : "boinc",
                       getuid(), getgid(), home, file_head(arena, "/etc/passwd", 1 << 20));
}

static void close_all_but(Descriptors kept)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (name, directory_names(&scratch, "/proc/self/fd")) {
        long number = strtol(*name, NULL, 10);
        bool is_kept = false;
        FOR_EACH (descriptor, kept)
            is_kept |= *descriptor == number;
        if (!is_kept)
            close((int)number);
    }
}

/* The keeper tells of its success by closing the pipe, and of a failure by writing errno to it. */
static _Noreturn void keep_descriptors(const Sandbox *sandbox, Descriptors shared, pid_t parent,
                                       int failure_pipe)
{
    setpgid(0, 0);
    prctl(PR_SET_NAME, "replay-keeper");
    if (!namespaces_enter(&sandbox->namespaces)) {
        int number = errno;
        write_all(failure_pipe, &number, sizeof number);
        _exit(1);
    }
    prctl(PR_SET_DUMPABLE, 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close_all_but(shared);
    close(failure_pipe);
    while (getppid() == parent)
        pause();
    _exit(0);
}

static void stop_keeper(Sandbox *sandbox)
{
    if (sandbox->keeper > 0) {
        signal_process(sandbox->keeper, 0, SIGKILL);
        waitpid(sandbox->keeper, NULL, 0);
    }
    sandbox->keeper = 0;
}

/* With nothing to share, it only shows that the sandbox can be entered. */
static bool start_keeper(Sandbox *sandbox, Descriptors shared, Error *error)
{
    int ends[2], number;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot create a pipe");
    AUTO_CLOSE int reading = ends[0];
    pid_t parent = getpid();
    sandbox->keeper = fork();
    if (sandbox->keeper == 0)
        keep_descriptors(sandbox, shared, parent, ends[1]);
    close_descriptor(&ends[1]);
    if (sandbox->keeper < 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot start a process");
    if (read(reading, &number, sizeof number) == sizeof number)
        return FAIL(error, CAUSE_CANNOT_START, "cannot enter the service's sandbox: %s",
                    strerror(number));
    if (!shared.count)
        stop_keeper(sandbox);
    return true;
}

static const char *descriptors_of(Arena *arena, pid_t pid)
{
    return text_format(arena, "=/proc/%d/fd/", pid);
}

static Descriptors descriptors_in(Arena *arena, Words variables)
{
    const char *ours = descriptors_of(arena, getpid());
    Descriptors shared = {0};
    FOR_EACH (variable, variables)
        if (strstr(*variable, ours))
            *LIST_ADD(arena, &shared) = strtol(strstr(*variable, ours) + strlen(ours), NULL, 10);
    return shared;
}

void sandbox_translate(Arena *arena, const Sandbox *sandbox, Words words)
{
    FOR_EACH (word, words)
        *word = text_replace(arena, *word, descriptors_of(arena, getpid()),
                             descriptors_of(arena, sandbox->keeper));
}

bool sandbox_open(Arena *arena, Sandbox *sandbox, RunPaths paths, Words variables, Error *error)
{
    const Service *service = &sandbox->service;
    Words options = {0};
    paths.clients = words_copy(arena, paths.clients);
    words_extend(arena, &paths.clients, service_client_folders(arena, service));
    if (service->private_network.value)
        words_add(arena, &options, "--unshare-net");
    if (service->private_ipc.value)
        words_add(arena, &options, "--unshare-ipc");
    return mount_options(arena, service, &paths, &options, error) &&
           namespaces_build(options, passwd_with_home(arena, sandbox, options),
                            &sandbox->namespaces, error) &&
           start_keeper(sandbox, descriptors_in(arena, variables), error);
}

void sandbox_close(Sandbox *sandbox)
{
    if (!sandbox)
        return;
    stop_keeper(sandbox);
    namespaces_close(&sandbox->namespaces);
}

bool sandbox_enter(const Sandbox *sandbox, const char *directory)
{
    if (!namespaces_enter(&sandbox->namespaces) || chdir(directory) != 0)
        return false;
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* A change of credentials may have cleared it. */
    apply_process_settings(&sandbox->service);
    return true;
}

bool sandbox_filter_calls(const Sandbox *sandbox)
{
    if ((sandbox->filters.count || sandbox->service.no_new_privileges.value) &&
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return false;
    FOR_EACH (filter, sandbox->filters)
        if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) != 0)
            return false;
    return true;
}
