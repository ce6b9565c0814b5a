/* Catches an app that a tool starts, however briefly it runs, with nothing put between the two.
 *
 * We hold a file lease on our private copy of the program. The kernel then pauses whoever opens or
 * executes that file, and sends us SIGIO. We note who it is and release the lease. Where the file
 * system has no leases, or the tool keeps the file open, the caller has to search the process tree
 * instead. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    const char *program; /* If it is NULL, the lease can never be taken. */
    int descriptor;      /* It is -1 while we hold no lease. */
} ExecLease;

bool exec_lease_take(ExecLease *lease);
bool exec_lease_has_waiter(const ExecLease *lease);
/* Gives the process below `ancestor` that waits to execute the program, or 0 if the waiting process
 * only opens it. */
pid_t exec_lease_waiter(const ExecLease *lease, pid_t ancestor);
void exec_lease_release(ExecLease *lease);
