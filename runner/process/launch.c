#include "process/launch.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/write.h"
#include "process/file_tracer.h"
#include "service/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A NULL path stands for /dev/null. */
static bool redirect(int target, const char *path)
{
    Error ignored; /* The cause reaches the parent as errno. */
    AUTO_CLOSE int descriptor = path
                                    ? file_open(path, O_WRONLY | O_CREAT | O_APPEND, 0666, &ignored)
                                    : open("/dev/null", O_RDWR | O_CLOEXEC);
    return descriptor >= 0 && dup2(descriptor, target) >= 0;
}

static bool connect_streams(const Launch *launch)
{
    if (launch->takes_terminal) {
        /* No shell knows of this process, so nobody would resume it after a Ctrl-Z. */
        signal(SIGTSTP, SIG_IGN);
        return tcsetpgrp(STDIN_FILENO, getpid()) == 0 && dup2(STDIN_FILENO, STDOUT_FILENO) >= 0 &&
               dup2(STDIN_FILENO, STDERR_FILENO) >= 0;
    }
    /* Reading a terminal from outside its foreground group would stop the process. */
    return (!isatty(STDIN_FILENO) || redirect(STDIN_FILENO, NULL)) &&
           redirect(STDOUT_FILENO, launch->stdout_path) &&
           redirect(STDERR_FILENO, launch->stderr_path);
}

static _Noreturn void exec_in_child(const Launch *launch, int failure_pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (setpgid(0, 0) == 0 && chdir(launch->directory) == 0 && connect_streams(launch) &&
        (!launch->sandbox || sandbox_enter(launch->sandbox, launch->directory))) {
        priority_apply(launch->priority, 0);
        /* A container may forbid this, which only brings back a rare failure. */
        if (launch->fixed_addresses)
            personality((unsigned)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
        interrupts_release();
        if (launch->ignores_hangups) {
            signal(SIGHUP, SIG_IGN);
            signal(SIGPIPE, SIG_IGN);
        }
        if ((!launch->file_tracer || file_tracer_enter(launch->file_tracer)) &&
            (!launch->sandbox || sandbox_filter_calls(launch->sandbox)))
            execve(launch->argv.items[0], (char *const *)launch->argv.items,
                   (char *const *)launch->environment.items);
    }
    int number = errno;
    write_all(failure_pipe, &number, sizeof number);
    _exit(127);
}

/* A tool may take the app's arguments as one word. */
static Words with_client_named(Arena *arena, const Launch *launch)
{
    const char *client = text_format(arena, "%ld", launch->client ? launch->client : getpid());
    Words argv = words_copy(arena, launch->argv);
    FOR_EACH (word, argv)
        *word = text_replace(arena, *word, CLIENT_PID_WORD, client);
    return argv;
}

pid_t launch_start(const Launch *launch)
{
    SCOPED_ARENA(scratch);
    Launch named = *launch;
    if (launch->names_client)
        named.argv = with_client_named(&scratch, launch);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    AUTO_CLOSE int reading = ends[0];
    pid_t child = fork();
    if (child == 0)
        exec_in_child(&named, ends[1]);
    close_descriptor(&ends[1]);
    int number;
    if (child < 0 || read(reading, &number, sizeof number) != sizeof number)
        return child;
    waitpid(child, NULL, 0);
    errno = number;
    return -1;
}
