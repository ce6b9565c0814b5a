#include "probe/cuda/blocking.h"

#include "probe/recorder.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

/* Each row says where the flags lie among a call's arguments. The driver reads the arguments after
 * our callback has run, so they can still be changed. */
static const struct {
    const char *function;
    size_t offset;
    unsigned cleared, set;
} flag_arguments[] = {
    {"cuCtxCreate", sizeof(void *), CONTEXT_SCHEDULING, CONTEXT_BLOCKS},
    {"cuCtxCreate_v2", sizeof(void *), CONTEXT_SCHEDULING, CONTEXT_BLOCKS},
    {"cuCtxCreate_v3", 2 * sizeof(void *) + sizeof(int), CONTEXT_SCHEDULING, CONTEXT_BLOCKS},
    {"cuCtxCreate_v4", 2 * sizeof(void *), CONTEXT_SCHEDULING, CONTEXT_BLOCKS},
    {"cuCtxSetFlags", 0, CONTEXT_SCHEDULING, CONTEXT_BLOCKS},
    {"cuDevicePrimaryCtxSetFlags", sizeof(int), CONTEXT_SCHEDULING, CONTEXT_BLOCKS},
    {"cuDevicePrimaryCtxSetFlags_v2", sizeof(int), CONTEXT_SCHEDULING, CONTEXT_BLOCKS},
    {"cuEventCreate", sizeof(void *), 0, EVENT_BLOCKS},
};

static bool make_primary_context_block(int device)
{
    int (*get_state)(int device, unsigned *flags, int *active), (*set_flags)(int, unsigned), active;
    *(void **)&get_state = driver_function("cuDevicePrimaryCtxGetState");
    *(void **)&set_flags = driver_function("cuDevicePrimaryCtxSetFlags_v2");
    unsigned flags;
    return get_state && set_flags && get_state(device, &flags, &active) == 0 &&
           set_flags(device, (flags & ~(unsigned)CONTEXT_SCHEDULING) | CONTEXT_BLOCKS) == 0;
}

/* The driver loads us in the middle of cuInit, and a second call returns when that one is done. */
static void *block_after_initialisation(void *unused)
{
    int (*initialise)(unsigned flags);
    *(void **)&initialise = driver_function("cuInit");
    if (initialise && initialise(0) == 0)
        for (int device = 0; make_primary_context_block(device);)
            device++;
    return unused;
}

void make_primary_contexts_block(void)
{
    sigset_t all, before; /* The thread must not receive the BOINC API's timer signal. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, block_after_initialisation, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* The CUDA runtime creates its context by a call that takes no flags, so they are set just before
 * that call. */
static void prepare_primary_context(const CuptiCall *call)
{
    const struct {
        void *context;
        int device;
    } *arguments = call->arguments;
    if (make_primary_context_block(arguments->device))
        shared->waits_block = true;
}

void make_waits_block(const CuptiCall *call)
{
    if (strcmp(call->function, "cuDevicePrimaryCtxRetain") == 0)
        prepare_primary_context(call);
    for (size_t i = 0; i < COUNT_OF(flag_arguments); i++) {
        if (strcmp(call->function, flag_arguments[i].function) != 0)
            continue;
        unsigned *flags = (unsigned *)((char *)call->arguments + flag_arguments[i].offset);
        *flags = (*flags & ~flag_arguments[i].cleared) | flag_arguments[i].set;
        if (flag_arguments[i].cleared)
            shared->waits_block = true;
    }
}
