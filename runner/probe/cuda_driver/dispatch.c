/* Loads the real driver, and decides what becomes of each call. */
#include "probe/cuda_driver/forcing/hook.h"
#include "probe/cuda_driver/record/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>

/* A thread's key holds its number times PLACES, plus its place. */
enum { IN_APP, IN_STAND_IN, IN_DRIVER, PLACES };

CudaDriver cuda;
void *driver_library;
bool is_forcing, is_following;
static _Atomic bool is_loaded;
static pthread_key_t thread_key;

static bool is_own_code(const void *address)
{
    Dl_info own, other;
    return dladdr(&cuda, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

static void load_driver(void)
{
    int saved_errno = errno;
    const char *path = getenv(CUDA_DRIVER_VARIABLE);
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    if (library && !is_own_code(dlsym(library, "cuInit")) &&
        pthread_key_create(&thread_key, NULL) == 0) {
        driver_library = library;
        cuda_driver_find(library, &cuda);
        for (size_t i = 0; i < driver_function_count; i++) {
            DriverFunction *function = &driver_functions[i];
            *(void **)&function->real = dlsym(library, function->name);
            function->is_per_thread = strstr(function->name, "_pt");
        }
    }
    dlerror();
    is_loaded = true;
    errno = saved_errno;
}

__attribute__((constructor)) static void load_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
}

static bool is_dynamic_loader(const void *address)
{
    Dl_info module;
    return dladdr(address, &module) && (uintptr_t)module.dli_fbase == getauxval(AT_BASE);
}

/* This may run before the library has been relocated, and then calls nothing. dlsym gets NULL for a
 * function that the driver lacks, but the dynamic loader would make the app jump there. */
AnyFunction *resolve(const DriverFunction *function, AnyFunction *forwarder, const void *asker)
{
    if (!is_loaded)
        return forwarder;
    if (function->real)
        return function->handler ? forwarder : function->real;
    if (is_dynamic_loader(asker))
        return forwarder;
    /* Asking the driver again leaves its error for the app's dlerror. */
    return driver_library && dlsym(driver_library, function->name) ? forwarder : NULL;
}

static uintptr_t thread_state(void)
{
    return (uintptr_t)pthread_getspecific(thread_key);
}

static void set_thread_state(uintptr_t state)
{
    pthread_setspecific(thread_key, (Word){.number = state}.pointer);
}

uintptr_t thread_number(void)
{
    return thread_state() / PLACES;
}

bool is_inside_stand_in(void)
{
    return is_following && thread_state() % PLACES != IN_APP;
}

/* The CUDA probe asks this, so that --gpu-trace does not take our calls for the app's. */
EXPORTED bool boinc_replay_is_calling(void);

bool boinc_replay_is_calling(void)
{
    return is_following && thread_state() % PLACES == IN_STAND_IN;
}

static CUresult call_real(const DriverCall *call)
{
    const Word *w = call->words;
    const double *f = call->floats;
    return call->function->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                                w[11], w[12], w[13], w[14], w[15], f[0], f[1], f[2], f[3]);
}

CUresult call_driver(const DriverCall *call)
{
    uintptr_t state = thread_state();
    set_thread_state(state - IN_STAND_IN + IN_DRIVER);
    CUresult status = call_real(call);
    set_thread_state(state);
    return status;
}

static void attach(void)
{
    int saved_errno = errno;
    is_forcing = forcing_attach();
    is_following = recording_attach() || is_forcing;
    errno = saved_errno;
}

/* A call from within another is a profiler's or the driver's own, or comes from a signal's handler
 * that ends the process. */
static CUresult handle(DriverCall *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic uintptr_t threads;
    uintptr_t state = thread_state();
    if (state % PLACES != IN_APP)
        return call_real(call);
    state = state ? state : ++threads * PLACES;
    set_thread_state(state + IN_STAND_IN);
    pthread_once(&once, attach);
    CUresult status = is_following ? call->function->handler(call) : call_real(call);
    set_thread_state(state);
    return status;
}

CUresult dispatch(ANY_PARAMETERS, const DriverFunction *function)
{
    load_once();
    if (!function->real)
        return CUDA_ERROR_NOT_SUPPORTED;
    DriverCall call = {function, {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p}, {w, x, y, z}};
    return function->handler ? handle(&call) : call_real(&call);
}

CUstream stream_meant(const DriverCall *call, CUstream given)
{
    if (given)
        return given;
    return call->function->is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

CUstream stream_of_call(const DriverCall *call)
{
    int argument = call->function->stream_argument;
    return stream_meant(call, argument == NO_STREAM ? NULL : call->words[argument].pointer);
}
