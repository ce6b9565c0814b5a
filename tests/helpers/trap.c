/* An app gets stuck in this library when it calls one of its functions. If the library is
 * preloaded, it calls the function that TRAP names before the app starts. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void trap_spin(void);
void trap_yield(void);
void trap_block(void);
void trap_poll_briefly(void);
void trap_mangled(void) __asm__("_ZN4trap6WaiterIiE4waitEv");

static volatile int forever = 1;

void trap_spin(void)
{
    while (forever)
        continue;
}

void trap_yield(void)
{
    while (forever)
        sched_yield();
}

void trap_block(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    while (forever)
        pthread_mutex_lock(&mutex);
}

void trap_mangled(void)
{
    while (forever > 0)
        continue;
}

/* Uses one second of CPU time, however loaded the host is. */
void trap_poll_briefly(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC; clock() < end;)
        for (int i = 0; i < 1000000 && forever; i++)
            continue;
}

__attribute__((constructor)) static void on_load(void)
{
    const char *name = getenv("TRAP");
    if (!name || strncmp(program_invocation_short_name, "misbehave", strlen("misbehave")) != 0)
        return;
    void (*function)(void);
    *(void **)&function = dlsym(RTLD_DEFAULT, name);
    function();
}
