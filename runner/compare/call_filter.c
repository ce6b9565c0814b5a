/* Limits the system calls that a confined validator may make. Landlock alone would still let it
 * reach the network and other processes, and change the modes and times of the user's files. */
#include "compare/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined __x86_64__ || defined __AARCH64EL__

#define ALLOW SECCOMP_RET_ALLOW
#define REFUSE (SECCOMP_RET_ERRNO | EPERM)
#define SKIP SECCOMP_RET_ERRNO /* The call does nothing, but seems to succeed. */

/* clang-format off */
static const unsigned harmless_calls[] = {
    /* These work on files that are already open. */
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fstat, SYS_fstatfs,
    SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_fadvise64, SYS_getdents64, SYS_sendfile,
    SYS_splice, SYS_copy_file_range, SYS_memfd_create, SYS_eventfd2, SYS_ppoll, SYS_pselect6,
    SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_sendto, SYS_recvfrom, SYS_sendmsg,
    SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getsockopt,
    /* These take paths, which Landlock guards. */
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat,
    SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_umask, SYS_execve, SYS_execveat,
    /* These manage its own memory, threads and children. */
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_futex,
    SYS_membarrier, SYS_rseq, SYS_set_tid_address, SYS_set_robust_list, SYS_prctl, SYS_wait4,
    SYS_waitid, SYS_exit, SYS_exit_group, SYS_sched_yield, SYS_setrlimit,
    /* These manage its own signals and timers. */
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_restart_syscall, SYS_nanosleep, SYS_clock_nanosleep,
    SYS_setitimer, SYS_getitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
    SYS_timerfd_create, SYS_timerfd_settime,
    /* These only ask for information. */
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrlimit,
    SYS_getrusage, SYS_getpriority, SYS_getrandom, SYS_getcpu, SYS_sched_getaffinity, SYS_uname,
    SYS_sysinfo, SYS_times, SYS_gettimeofday, SYS_clock_gettime, SYS_clock_getres,
#ifdef __x86_64__
    /* These are older forms of the calls above. */
    SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink,
    SYS_rename, SYS_link, SYS_symlink, SYS_getdents, SYS_dup2, SYS_pipe, SYS_poll, SYS_select,
    SYS_epoll_wait, SYS_fork, SYS_vfork, SYS_alarm, SYS_pause, SYS_time, SYS_getpgrp,
    SYS_arch_prctl,
#endif
};
/* clang-format on */

/* The call gets `action` if the bits `mask` of its argument have that value. So a rule without a
 * mask always applies. */
typedef struct {
    unsigned call, argument, mask, value, action;
} CallRule;

#define IF_EQUAL(call, argument, value, action)                                                    \
    {                                                                                              \
        call, argument, ~0U, value, action                                                         \
    }
/* Early versions of Landlock let O_TRUNC empty a file that is opened only for reading, so that
 * combination is not allowed. */
#define OPENING(call, flags)                                                                       \
    {call, flags, O_TRUNC, 0, ALLOW}, {call, flags, O_ACCMODE, O_WRONLY, ALLOW},                   \
    {                                                                                              \
        call, flags, O_ACCMODE, O_RDWR, ALLOW                                                      \
    }

/* The first row that applies counts. */
static const CallRule call_rules[] = {
#ifdef __x86_64__
    OPENING(SYS_open, 1),
#endif
    OPENING(SYS_openat, 2),
    {SYS_clone, 0, CLONE_NEWUSER | CLONE_PARENT, 0, ALLOW},
    /* A pair of datagram sockets could still send to any address. */
    {SYS_socketpair, 1, 0xf, SOCK_STREAM, ALLOW},
    IF_EQUAL(SYS_prlimit64, 0, 0, ALLOW),
    IF_EQUAL(SYS_sched_setaffinity, 0, 0, ALLOW),
    /* These have the kernel signal or hold up another process. */
    IF_EQUAL(SYS_fcntl, 1, F_SETOWN, REFUSE),
    IF_EQUAL(SYS_fcntl, 1, F_SETOWN_EX, REFUSE),
    IF_EQUAL(SYS_fcntl, 1, F_SETLEASE, REFUSE),
    {SYS_fcntl, .action = ALLOW},
    IF_EQUAL(SYS_ioctl, 1, FIONREAD, ALLOW),
    IF_EQUAL(SYS_ioctl, 1, FIONBIO, ALLOW),
    IF_EQUAL(SYS_ioctl, 1, FIOCLEX, ALLOW),
    IF_EQUAL(SYS_ioctl, 1, FIONCLEX, ALLOW),
    {SYS_ioctl, .action = SECCOMP_RET_ERRNO | ENOTTY},
    /* touch, cp and sed make these calls on their own files, and must not fail. But the calls would
     * also work on a result that is open for reading, so they are not carried out. */
    {SYS_fchmod, .action = SKIP},
    {SYS_fchown, .action = SKIP},
    IF_EQUAL(SYS_utimensat, 1, 0, SKIP),
    {SYS_fsetxattr, .action = SECCOMP_RET_ERRNO | ENOTSUP},
    {SYS_fgetxattr, .action = SECCOMP_RET_ERRNO | ENOTSUP},
    {SYS_getxattr, .action = SECCOMP_RET_ERRNO | ENOTSUP},
    {SYS_lgetxattr, .action = SECCOMP_RET_ERRNO | ENOTSUP},
    {SYS_flistxattr, .action = SECCOMP_RET_ERRNO | ENOTSUP},
};

typedef LIST(struct sock_filter) Filter;

static void add_instructions(Arena *arena, Filter *filter, const struct sock_filter *more,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        *LIST_ADD(arena, filter) = more[i];
}

static void add_rule(Arena *arena, Filter *filter, CallRule rule)
{
    unsigned argument = (unsigned)offsetof(struct seccomp_data, args) + 8 * rule.argument;
    const struct sock_filter more[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule.call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, argument),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, rule.mask),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule.value, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, rule.action),
    };
    add_instructions(arena, filter, more, COUNT_OF(more));
}

/* The calls of another architecture have other numbers, so none of them is let through. */
static const struct sock_filter check_architecture[] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
#ifdef __x86_64__
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0),
#else
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_AARCH64, 1, 0),
#endif
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
};

/* Newer calls, such as clone3, fail with ENOSYS, because only then does the C library fall back on
 * an older one. */
static const struct sock_filter refuse_the_rest[] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, SYS_pidfd_send_signal, 0, 1),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
    BPF_STMT(BPF_RET | BPF_K, REFUSE),
};

bool filter_system_calls(bool may_signal, Error *error)
{
    static const unsigned signalling_calls[] = {SYS_kill, SYS_tgkill, SYS_tkill};
    SCOPED_ARENA(scratch);
    Filter filter = {0};
    add_instructions(&scratch, &filter, check_architecture, COUNT_OF(check_architecture));
    FOR_EACH_ROW (call, harmless_calls)
        add_rule(&scratch, &filter, (CallRule){*call, .action = ALLOW});
    FOR_EACH_ROW (rule, call_rules)
        add_rule(&scratch, &filter, *rule);
    FOR_EACH_ROW (call, signalling_calls)
        add_rule(&scratch, &filter,
                 may_signal ? (CallRule){*call, .action = ALLOW}
                            : (CallRule)IF_EQUAL(*call, 0, (unsigned)getpid(), ALLOW));
    add_instructions(&scratch, &filter, refuse_the_rest, COUNT_OF(refuse_the_rest));
    struct sock_fprog program = {(unsigned short)filter.count, filter.items};
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) == 0 ||
           FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "a seccomp filter cannot be applied");
}

#else

bool filter_system_calls(bool may_signal, Error *error)
{
    (void)may_signal;
    return FAIL(error, CAUSE_SYSTEM_ERROR, "that is done only on x86-64 and ARM64");
}

#endif
