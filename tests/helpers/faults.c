/* An app fails in this library, in one of the ways that real apps and drivers do, when it calls one
 * of its functions. The tests look for the lines that end in a marker. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void fault_null(void);
void fault_in_libc(void);
void fault_abort(void);
void fault_heap(void);
void fault_in_silent_handler(void);
void fault_in_loud_handler(void);
void fault_lock_order(void);
void fault_semaphores(void);
void fault_lock_owner_gone(void);
void fault_none_with_blocked_signal(void);
void fault_none_computing(void);
void fault_none_searching(void);
void fault_counting_wait(void);
void fault_clock_wait(void);

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;
static sem_t filled, emptied;
static char *volatile nowhere;
static volatile int forever = 1;

void fault_null(void)
{
    *nowhere = 1; /* NULL_WRITE */
}

void fault_in_libc(void)
{
    forever = (int)strlen(nowhere);
}

void fault_abort(void)
{
    fputs("terminate called after throwing an instance of 'std::length_error'\n"
          "  what():  vector::reserve\n",
          stderr);
    abort();
}

void fault_heap(void)
{
    nowhere = malloc(2000);
    memset(nowhere, 0xff, 2000 + 32 * (size_t)forever);
    free(nowhere);
}

static void take_held_lock(int signal_number)
{
    (void)signal_number;
    pthread_mutex_lock(&left);
    forever = 0;
}

void fault_in_silent_handler(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = take_held_lock}, NULL);
    pthread_mutex_lock(&left);
    *nowhere = 2; /* WRITE_UNDER_LOCK */
}

/* The banner is written beforehand, and the handler hides from the signal mask. */
void fault_in_loud_handler(void)
{
    fputs("SIGSEGV: segmentation violation\n", stderr);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = take_held_lock, .sa_flags = SA_NODEFER},
              NULL);
    pthread_mutex_lock(&left);
    *nowhere = 3;
}

static void *lock_right_first(void *unused)
{
    pthread_mutex_lock(&right);
    pthread_barrier_wait(&both_hold_one);
    pthread_mutex_lock(&left); /* SECOND_SIDE */
    return unused;
}

void fault_lock_order(void)
{
    pthread_t other;
    pthread_barrier_init(&both_hold_one, NULL, 2);
    pthread_mutex_lock(&left);
    pthread_create(&other, NULL, lock_right_first, NULL);
    pthread_barrier_wait(&both_hold_one);
    pthread_mutex_lock(&right); /* FIRST_SIDE */
    pthread_join(other, NULL);
}

static void *await_emptied(void *unused)
{
    while (sem_wait(&emptied)) /* PRODUCER */
        continue;
    return unused;
}

void fault_semaphores(void)
{
    pthread_t other;
    sem_init(&filled, 0, 0);
    sem_init(&emptied, 0, 0);
    pthread_create(&other, NULL, await_emptied, NULL);
    while (sem_wait(&filled)) /* CONSUMER */
        continue;
}

static void *lock_and_leave(void *unused)
{
    pthread_mutex_lock(&left);
    return unused;
}

void fault_lock_owner_gone(void)
{
    pthread_t other;
    pthread_create(&other, NULL, lock_and_leave, NULL);
    pthread_join(other, NULL);
    take_held_lock(0);
}

void fault_none_with_blocked_signal(void)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
}

void fault_none_computing(void)
{
    static volatile unsigned data[1 << 18];
    for (unsigned round = 0; forever; round++)
        for (size_t i = 0; i < sizeof data / sizeof *data; i++)
            data[i] = data[i] * 1664525 + round;
}

void fault_none_searching(void)
{
    for (register unsigned long a = 1, b = 2, c = 3, d = 4; forever; nowhere += !a) {
        a += (b ^ d) * 6364136223846793005UL;
        b ^= a >> 7;
        c += b * a;
        d ^= c >> 9;
    }
}

void fault_counting_wait(void)
{
    for (unsigned long tries = 0; forever; tries++)
        nowhere += tries == 0;
}

void fault_clock_wait(void)
{
    struct timespec now;
    while (forever)
        clock_gettime(CLOCK_MONOTONIC, &now);
}
