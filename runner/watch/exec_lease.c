#include "watch/exec_lease.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/process.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>

bool exec_lease_take(ExecLease *lease)
{
    if (lease->descriptor < 0 && lease->program) {
        lease->descriptor = open(lease->program, O_RDONLY | O_CLOEXEC);
        if (fcntl(lease->descriptor, F_SETLEASE, F_WRLCK) != 0)
            close_descriptor(&lease->descriptor);
    }
    return lease->descriptor >= 0;
}

bool exec_lease_has_waiter(const ExecLease *lease)
{
    return lease->descriptor >= 0 && fcntl(lease->descriptor, F_GETLEASE) != F_WRLCK;
}

static bool names_program(const ExecLease *lease, pid_t pid, uint64_t address)
{
    SCOPED_ARENA(scratch);
    char path[PATH_MAX + 1] = {0};
    if (!process_read_memory(pid, address, path, PATH_MAX))
        return false;
    return same_file(
        *path == '/' ? path : path_join(&scratch, process_path(&scratch, pid, 0, "cwd"), path),
        lease->program);
}

typedef enum { NOT_WAITING, WAITS_TO_OPEN, WAITS_TO_EXECUTE } LeaseWait;

static LeaseWait lease_wait_of(const ExecLease *lease, pid_t pid)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (thread, process_threads(&scratch, pid)) {
        SystemCall call;
        if (!thread_system_call(pid, *thread, &call))
            continue;
        if (call.number == SYS_execve && names_program(lease, pid, call.arguments[0]))
            return WAITS_TO_EXECUTE;
        if (call.number == SYS_openat && names_program(lease, pid, call.arguments[1]))
            return WAITS_TO_OPEN;
    }
    return NOT_WAITING;
}

/* SIGIO reaches us a moment before the other process has gone to sleep in its system call, so it
 * may take a few tries to find it. */
pid_t exec_lease_waiter(const ExecLease *lease, pid_t ancestor)
{
    for (double end = monotonic_seconds() + 0.25; monotonic_seconds() < end; sleep_seconds(0.001)) {
        SCOPED_ARENA(scratch);
        FOR_EACH (pid, process_descendants(&scratch, ancestor)) {
            LeaseWait wait = lease_wait_of(lease, *pid);
            if (wait != NOT_WAITING)
                return wait == WAITS_TO_EXECUTE ? *pid : 0;
        }
    }
    return 0;
}

void exec_lease_release(ExecLease *lease)
{
    close_descriptor(&lease->descriptor);
}
