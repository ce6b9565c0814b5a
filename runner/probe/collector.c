#include "probe/recorder.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { PERIOD_MS = 50, EXIT_TIMEOUT_MS = 2000 };

static void (*collect)(bool last);
static pid_t collecting_pid;
static sem_t exiting, finished;

static bool posted_within(sem_t *semaphore, long milliseconds)
{
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    long nanoseconds = end.tv_nsec + milliseconds % 1000 * 1000000;
    end.tv_sec += milliseconds / 1000 + nanoseconds / 1000000000;
    end.tv_nsec = nanoseconds % 1000000000;
    return sem_clockwait(semaphore, CLOCK_MONOTONIC, &end) == 0;
}

static void *keep_collecting(void *unused)
{
    prctl(PR_SET_NAME, COLLECTOR_THREAD);
    for (uint32_t served = shared->flush_asked; !posted_within(&exiting, PERIOD_MS);) {
        uint32_t asked = shared->flush_asked;
        collect(asked != served);
        if (asked != served)
            shared->flush_served = served = asked;
    }
    collect(true);
    sem_post(&finished);
    return unused;
}

/* exit() may have been called from a signal handler that interrupted the driver, whose locks are
 * then never released. So the collector thread does the last collection, and we wait for it only
 * for a limited time. */
void collector_stop(void)
{
    if (getpid() != collecting_pid)
        return;
    collecting_pid = 0;
    sem_post(&exiting);
    for (uint64_t end = now_ns() + EXIT_TIMEOUT_MS * 1000000ULL;
         now_ns() < end && !posted_within(&finished, PERIOD_MS);)
        continue;
}

void collector_start(void (*function)(bool last))
{
    collect = function;
    sem_init(&exiting, 0, 0);
    sem_init(&finished, 0, 0);
    /* The new thread blocks all signals, because the BOINC API's timer signal must keep reaching
     * the app's own thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_collecting, NULL) == 0) {
        pthread_detach(thread);
        collecting_pid = getpid();
        atexit(collector_stop);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
