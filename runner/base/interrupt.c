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
    sigaddset(&signals, SIGPIPE); /* a reader that goes away must not cost the report */
    sigaddset(&signals, SIGIO);   /* see watch/exec_gate.h */
    sigaddset(&signals, SIGTTOU); /* we take the terminal back from a debugger */
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, exit statuses would be thrown away */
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
    /* A shell starts background jobs with SIGINT ignored, and tools are stopped with it. */
    signal(SIGINT, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}
