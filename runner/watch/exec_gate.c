#include "watch/exec_gate.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/process.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>

bool exec_gate_close(ExecGate *gate)
{
    if (gate->descriptor < 0 && gate->program) {
        gate->descriptor = open(gate->program, O_RDONLY | O_CLOEXEC);
        if (fcntl(gate->descriptor, F_SETLEASE, F_WRLCK) != 0)
            close_descriptor(&gate->descriptor);
    }
    return gate->descriptor >= 0;
}

bool exec_gate_has_visitor(const ExecGate *gate)
{
    return gate->descriptor >= 0 && fcntl(gate->descriptor, F_GETLEASE) != F_WRLCK;
}

static bool names_program(const ExecGate *gate, pid_t pid, uint64_t address)
{
    SCOPED_ARENA(scratch);
    char path[PATH_MAX + 1] = {0};
    if (!process_read_memory(pid, address, path, PATH_MAX))
        return false;
    return same_file(
        *path == '/' ? path : path_join(&scratch, process_path(&scratch, pid, 0, "cwd"), path),
        gate->program);
}

typedef enum { NOT_AT_GATE, OPENS, EXECUTES } Errand;

static Errand errand_of(const ExecGate *gate, pid_t pid)
{
    SCOPED_ARENA(scratch);
    Pids threads = process_threads(&scratch, pid);
    FOR_EACH (thread, threads) {
        SystemCall call;
        if (!thread_system_call(pid, *thread, &call))
            continue;
        if (call.number == SYS_execve && names_program(gate, pid, call.arguments[0]))
            return EXECUTES;
        if (call.number == SYS_openat && names_program(gate, pid, call.arguments[1]))
            return OPENS;
    }
    return NOT_AT_GATE;
}

/* The signal comes a moment before its sender has gone to sleep, so it may take a few looks. */
pid_t exec_gate_visitor(const ExecGate *gate, pid_t ancestor)
{
    for (double end = monotonic_seconds() + 0.25; monotonic_seconds() < end; sleep_seconds(0.001)) {
        SCOPED_ARENA(scratch);
        Pids tree = process_descendants(&scratch, ancestor);
        FOR_EACH (pid, tree) {
            Errand errand = errand_of(gate, *pid);
            if (errand != NOT_AT_GATE)
                return errand == EXECUTES ? *pid : 0;
        }
    }
    return 0;
}

void exec_gate_open(ExecGate *gate)
{
    close_descriptor(&gate->descriptor);
}
