/* Runs a command with some system calls refused, as an old or locked-down kernel would.
 *
 *   forbid ptrace,perf,pidfd,lease,inotify,landlock,seccomp COMMAND... */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Refuses the call if its second argument is `command`, or always if `command` is 0. */
static int forbid(unsigned call, unsigned command, unsigned error)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, command, 0, command ? 1 : 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char **argv)
{
    if (argc < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        (strstr(argv[1], "ptrace") && forbid(SYS_ptrace, 0, EPERM)) ||
        (strstr(argv[1], "perf") && forbid(SYS_perf_event_open, 0, EACCES)) ||
        (strstr(argv[1], "pidfd") && forbid(SYS_pidfd_open, 0, ENOSYS)) ||
        (strstr(argv[1], "lease") && forbid(SYS_fcntl, F_SETLEASE, EINVAL)) ||
        (strstr(argv[1], "inotify") && forbid(SYS_inotify_init1, 0, EMFILE)) ||
        (strstr(argv[1], "landlock") && forbid(SYS_landlock_create_ruleset, 0, ENOSYS)) ||
        (strstr(argv[1], "seccomp") && forbid(SYS_seccomp, 0, ENOSYS)))
        return 2;
    execv(argv[2], argv + 2);
    perror(argv[2]);
    return 127;
}
