/* The pauser is a process that keeps its parent's other descendants stopped while the parent is. */
#pragma once

#define PAUSER_NAME "replay-pauser"

/* Standard input is a socket from the parent. The pauser sends a byte on it once the processes are
 * stopped, and continues them when it closes, which it also does if the parent is killed. */
int pauser_main(void);
