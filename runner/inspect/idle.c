#include "inspect/idle.h"

#include "base/path.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    long number;
    enum { NO_TIMEOUT, TIMEOUT_POINTER, TIMEOUT_MILLISECONDS } timeout;
    int argument;
} waiting_calls[] = {
    {.number = SYS_read},
    {.number = SYS_recvfrom},
    {.number = SYS_recvmsg},
    {.number = SYS_accept},
    {.number = SYS_accept4},
    {.number = SYS_wait4},
    {.number = SYS_waitid},
    {.number = SYS_rt_sigsuspend},
    {SYS_rt_sigtimedwait, TIMEOUT_POINTER, 2},
    {SYS_futex, TIMEOUT_POINTER, 3},
    {SYS_ppoll, TIMEOUT_POINTER, 2},
    {SYS_pselect6, TIMEOUT_POINTER, 4},
    {SYS_epoll_pwait, TIMEOUT_MILLISECONDS, 3},
#ifdef SYS_poll /* Newer architectures lack these calls. */
    {.number = SYS_pause},
    {SYS_select, TIMEOUT_POINTER, 4},
    {SYS_poll, TIMEOUT_MILLISECONDS, 2},
    {SYS_epoll_wait, TIMEOUT_MILLISECONDS, 3},
#endif
};

static bool waits_for_ever(pid_t pid, pid_t thread)
{
    SystemCall call;
    ProcessStatus status;
    if (!process_status(pid, thread, &status) || status.state != 'S' ||
        !thread_system_call(pid, thread, &call))
        return false;
    FOR_EACH_ROW (row, waiting_calls) {
        uint64_t timeout = call.arguments[row->argument];
        if (row->number == call.number)
            return row->timeout == NO_TIMEOUT ||
                   (row->timeout == TIMEOUT_POINTER ? !timeout : (int32_t)timeout < 0);
    }
    return false;
}

static Words descriptor_paths(Arena *arena, pid_t pid)
{
    const char *folder = process_path(arena, pid, 0, "fd");
    Words paths = directory_names(arena, folder);
    FOR_EACH (path, paths)
        *path = path_join(arena, folder, *path);
    return paths;
}

/* A timer or a GPU may end a wait that has no limit of its own. */
static bool may_be_woken(Arena *scratch, pid_t pid)
{
    FOR_EACH (path, descriptor_paths(scratch, pid)) {
        char target[64] = "";
        if (readlink(*path, target, sizeof target - 1) > 0 &&
            matches_any("anon_inode:?timerfd?|/dev/nvidia*|/dev/dri/*|/dev/kfd", target))
            return true;
    }
    return *process_file(scratch, pid, 0, "timers");
}

bool process_is_idle(pid_t pid)
{
    SCOPED_ARENA(scratch);
    Pids threads = process_threads(&scratch, pid);
    FOR_EACH (thread, threads)
        if (!waits_for_ever(pid, *thread))
            return false;
    return threads.count && !may_be_woken(&scratch, pid);
}

bool process_can_write(pid_t pid, const char *path)
{
    SCOPED_ARENA(scratch);
    Words descriptors = descriptor_paths(&scratch, pid);
    struct stat link; /* The link's mode shows how the file was opened. */
    FOR_EACH (descriptor, descriptors)
        if (same_file(*descriptor, path) && lstat(*descriptor, &link) == 0 &&
            link.st_mode & S_IWUSR)
            return true;
    FOR_EACH (line, text_split(&scratch, process_file(&scratch, pid, 0, "maps"), "\n"))
        if (strstr(*line, " rw-s ") && text_equal(strchr(*line, '/'), path))
            return true;
    return false;
}
