#include "base/interrupt.h"

void interrupt_signals(sigset_t *signals)
{
    sigemptyset(signals);
    sigaddset(signals, SIGINT);
    sigaddset(signals, SIGTERM);
    sigaddset(signals, SIGQUIT);
    /* A blocked signal is queued even when it is ignored, which would defeat nohup. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(signals, SIGHUP);
}

void interrupts_hold(void)
{
    sigset_t signals;
    interrupt_signals(&signals);
    sigaddset(&signals, SIGPIPE); /* A closed pipe must not kill us before the report is saved. */
    /* The lease on the app's program raises it: see watch/exec_lease.h. */
    sigaddset(&signals, SIGIO);
    sigaddset(&signals, SIGTTOU); /* Taking the terminal back from a debugger raises it. */
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* If we inherited SIGCHLD as ignored, the kernel would discard our children's exit statuses. */
    signal(SIGCHLD, SIG_DFL);
}

bool check_interrupt(Error *error)
{
    sigset_t wanted, pending;
    interrupt_signals(&wanted);
    sigpending(&pending);
    sigandset(&pending, &pending, &wanted);
    return sigisemptyset(&pending) || FAIL(error, CAUSE_INTERRUPTED, "interrupted");
}

void interrupts_release(void)
{
    /* A shell starts background jobs with SIGINT ignored, but we need that signal to stop a
     * tool. */
    signal(SIGINT, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}
