/* Catches an app that a tool starts, however briefly it runs, with nothing put between the two.
 *
 * We hold a lease on our private copy of the program. The kernel then pauses whoever opens or
 * executes that file, and sends us SIGIO. We note who it is and let go. Where the file system has
 * no leases, or the tool keeps the file open, searching the process tree has to do. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    const char *program; /* NULL for a gate that never closes */
    int descriptor;      /* -1 while the gate is open */
} ExecLease;

bool exec_lease_take(ExecLease *lease);
bool exec_lease_has_waiter(const ExecLease *lease);
/* The process below `ancestor` that waits to execute the program, or 0 if it only opens it. */
pid_t exec_lease_waiter(const ExecLease *lease, pid_t ancestor);
void exec_lease_release(ExecLease *lease);
