/* Keeps a command's descendants from outliving it, even those that start a session of their own. */
#pragma once

/* This is for a process that `child_start` made. It becomes a subreaper and forks, and only the new
 * process returns, to run the command. The old one waits until the command has ended, SIGTERM has
 * come or its own parent has died. Then it kills all its remaining descendants, and exits with the
 * command's status. */
void fork_below_reaper(void);
/* Does the same, and stores how the command ended, which is of use in shared memory. */
void fork_below_reaper_noting(int *wait_status);
