#include "process/app_process.h"

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

bool maps_file(pid_t pid, const char *path, const char *permissions)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (line, text_split(&scratch, process_file(&scratch, pid, 0, "maps"), "\n"))
        if (text_equal(strchr(*line, '/'), path) &&
            matches_any(permissions, text_between(&scratch, *line, " ", " ")))
            return true;
    return false;
}

/* The kernel names a script's process after the script, and passes its path to the interpreter. */
static bool interprets(Arena *scratch, pid_t pid, const char *program)
{
    ProcessStatus status;
    if (!process_status(pid, 0, &status) || strncmp(status.name, path_name(program), 15) != 0)
        return false;
    Words argv = process_words(scratch, pid, "cmdline");
    const char *directory = process_path(scratch, pid, 0, "cwd");
    for (size_t i = 1; i < argv.count && i <= 2; i++)
        if (same_file(*argv.items[i] == '/' ? argv.items[i]
                                            : path_join(scratch, directory, argv.items[i]),
                      program))
            return true;
    return false;
}

/* Under valgrind, only the mappings show which program a process runs. A debugger maps the program
 * too, but not as code. */
bool runs_program(pid_t pid, const char *program)
{
    SCOPED_ARENA(scratch);
    return same_file(process_path(&scratch, pid, 0, "exe"), program) ||
           maps_file(pid, program, "??x?") || interprets(&scratch, pid, program);
}

pid_t find_app(pid_t ancestor, Program program, bool orphans)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (pid, process_descendants(&scratch, ancestor)) {
        ProcessStatus status;
        if (program.is_run_by(*pid, program.path) && process_status(*pid, 0, &status) &&
            !status.is_fork &&
            (status.parent == ancestor ? orphans : !program.is_run_by(status.parent, program.path)))
            return *pid;
    }
    return 0;
}

/* Start times have a resolution of 10 ms. Within one such tick, the higher pid started later. */
static bool started_after(pid_t pid, const ProcessStatus *status, const AppProcess *app)
{
    return status->started != app->started ? status->started > app->started : pid > app->pid;
}

/* Some tools are subreapers, and so adopt the app's orphans. nsys is one, and it gives the app a
 * session of its own. That session tells the app's orphans from the tool's other children. */
static bool is_orphan_of_app(const RunTree *run, pid_t pid, const ProcessStatus *status)
{
    if (pid == run->launched || !started_after(pid, status, &run->first))
        return false;
    return status->parent == run->ancestor ||
           (status->parent == run->first_parent && getsid(pid) != getsid(status->parent)) ||
           (status->is_fork && run->program.is_run_by(pid, run->program.path));
}

void run_tree_note_launch(RunTree *run, const AppProcess *app)
{
    ProcessStatus status = {0};
    if (run->first.pid)
        return;
    run->first = (AppProcess){app->pid, app->started, -1};
    if (run->has_tool && process_status(app->pid, 0, &status))
        run->first_parent = status.parent;
}

Pids app_family(Arena *arena, const RunTree *run, const AppProcess *app)
{
    Pids tree = process_descendants(arena, run->ancestor), family = {0};
    if (!run->first.pid)
        return family;
    if (!run->has_tool)
        return tree;
    FOR_EACH (pid, tree) {
        ProcessStatus status;
        if (process_status(*pid, 0, &status) &&
            ((*pid == app->pid && status.started == app->started) ||
             pids_contain(family, status.parent) || is_orphan_of_app(run, *pid, &status)))
            *LIST_ADD(arena, &family) = *pid;
    }
    return family;
}

AppProcess app_process_open(pid_t pid)
{
    return (AppProcess){pid, process_start_time(pid), (int)syscall(SYS_pidfd_open, pid, 0)};
}

void app_process_close(AppProcess *app)
{
    close_descriptor(&app->pidfd);
}

bool app_process_is_running(const AppProcess *app)
{
    return process_is_running(app->pid, app->started);
}

void app_process_signal(const AppProcess *app, int signal_number)
{
    signal_process(app->pid, app->started, signal_number);
}

/* These repeat the kernel's `struct pidfd_info` and PIDFD_GET_INFO, because few systems have
 * headers that are new enough. */
typedef struct {
    uint64_t mask, cgroup;
    uint32_t identities[11];
    int32_t wait_status;
} PidfdInfo;

#define GET_INFO _IOWR(0xFF, 11, PidfdInfo)
enum { INFO_HAS_EXIT = 1 << 3 };

Exit app_process_exit(const AppProcess *app)
{
    ProcessStatus status;
    /* /proc shows a status of 0 to a reader who may not trace the process, so 0 proves nothing. */
    if (process_status(app->pid, 0, &status) && status.started == app->started &&
        status.state == 'Z' && status.threads == 1 && status.wait_status > 0)
        return (Exit){true, status.wait_status};
    PidfdInfo info = {.mask = INFO_HAS_EXIT};
    bool known = ioctl(app->pidfd, GET_INFO, &info) == 0 && info.mask & INFO_HAS_EXIT;
    return (Exit){known, known ? info.wait_status : 0};
}
