#include "probe/cuda/cupti.h"

#include "probe/recorder.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LIBRARIES = 128, MOST_TRIES = 3, FAR_TOO_OLD = 4000, UNFIT = INT_MAX };

Cupti cupti;
static int last_refusal;

void *driver_function(const char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver ? dlsym(driver, name) : NULL;
}

/* Versions are numbered as the driver does it: 12.2 is 12020. */
static int driver_version(void)
{
    int (*get_version)(int *version), version = 0;
    *(void **)&get_version = driver_function("cuDriverGetVersion");
    return get_version && get_version(&version) == 0 ? version : 99000;
}

/* Since CUDA 12 the toolkit's file is named for the major version alone, so the library is asked.
 * Its answers for 12.x are listed in NVIDIA's cupti_version.h. */
static int minor_version_by_asking(const char *path)
{
    enum { FIRST_OF_12 = 19, FIRST_OF_13 = 130000 };
    static const int minors_of_12[] = {0, 2, 3, 4, 5, 6, 7, 8, 9, 9};
    void *library = dlopen(path, RTLD_LAZY);
    int (*get_version)(uint32_t * version) = NULL;
    uint32_t answer = 0;
    if (library && (*(void **)&get_version = dlsym(library, "cuptiGetVersion")))
        get_version(&answer);
    if (answer >= FIRST_OF_13)
        return (int)(answer / 100 % 100);
    return answer - FIRST_OF_12 < COUNT_OF(minors_of_12) ? minors_of_12[answer - FIRST_OF_12] : 0;
}

/* A lower rank is better. First come the driver's own version and the older ones of its major
 * version. A newer one of these often works too, and an older major version works for the cards
 * that it knows. A newer major version never does, and gets UNFIT. */
static int rank_of(const char *path, int driver, bool has_rivals)
{
    const char *name = strrchr(path, '/'), *number = name ? strstr(name, ".so.") : NULL;
    char *rest;
    long major = number ? strtol(number + strlen(".so."), &rest, 10) : 0;
    if (major < 1 || major > driver / 1000)
        return UNFIT;
    bool is_same_major = major == driver / 1000;
    long minor = *rest == '.'                  ? strtol(rest + 1, NULL, 10) % 100
                 : is_same_major && has_rivals ? minor_version_by_asking(path)
                                               : 0;
    int age = driver - (int)(major * 1000 + minor * 10);
    return major < driver / 1000 - 1 ? FAR_TOO_OLD + age
           : !is_same_major          ? 2000 + age
           : age >= 0                ? age
                                     : 1000 - age;
}

static bool find_functions(void *library)
{
    const struct {
        const char *name;
        void *address;
    } functions[] = {
        {"cuptiSubscribe", &cupti.subscribe},
        {"cuptiUnsubscribe", &cupti.unsubscribe},
        {"cuptiEnableDomain", &cupti.enable_domain},
        {"cuptiEnableCallback", &cupti.enable_callback},
        {"cuptiActivityRegisterCallbacks", &cupti.register_buffers},
        {"cuptiActivityEnable", &cupti.enable_activity},
        {"cuptiActivityDisable", &cupti.disable_activity},
        {"cuptiActivityGetNextRecord", &cupti.next_record},
        {"cuptiActivityFlushAll", &cupti.flush},
        {"cuptiGetTimestamp", &cupti.timestamp},
        {"cuptiGetCallbackName", &cupti.callback_name},
        {"cuptiGetResultString", &cupti.result_text},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!library || !(*(void **)functions[i].address = dlsym(library, functions[i].name)))
            return false;
    return true;
}

typedef struct {
    const char *path;
    int rank;
} Library;

static Library *best_of(Library *libraries, size_t count)
{
    Library *best = NULL;
    for (Library *library = libraries; library < libraries + count; library++)
        if (library->rank < (best ? best->rank : UNFIT))
            best = library;
    return best;
}

/* Another library would not help if another tool has subscribed. One that is two major versions
 * behind may start and then crash the app, so it is no second try. */
static bool try_in_turn(Library *libraries, size_t count, bool (*start)(void))
{
    Library *library;
    for (int tries = 0; tries < MOST_TRIES && last_refusal != RESULT_OTHER_SUBSCRIBER &&
                        (library = best_of(libraries, count));) {
        if (tries && library->rank >= FAR_TOO_OLD)
            break;
        library->rank = UNFIT;
        if (!find_functions(dlopen(library->path, RTLD_NOW)))
            continue;
        tries++;
        if (start()) {
            snprintf(shared->cupti_in_use, sizeof shared->cupti_in_use, "%s", library->path);
            return true;
        }
    }
    return false;
}

bool cupti_start(bool (*start)(void))
{
    int driver = driver_version();
    char *paths = strdup(shared->settings.cupti_paths), *rest = paths, *path;
    bool has_rivals = paths && strchr(paths, '\n');
    Library libraries[MOST_LIBRARIES];
    size_t count = 0;
    while (count < MOST_LIBRARIES && (path = strsep(&rest, "\n")))
        libraries[count++] = (Library){path, rank_of(path, driver, has_rivals)};
    bool started = try_in_turn(libraries, count, start);
    free(paths);
    if (started)
        *own_state->problem = '\0';
    else if (!last_refusal)
        snprintf(own_state->problem, sizeof own_state->problem,
                 "it found no CUPTI library of version %d or lower; install the CUDA Toolkit's "
                 "cuda-cupti package, or put its folder in LD_LIBRARY_PATH",
                 driver / 1000);
    return started;
}

/* The first refusal is kept, since it came from the library that should have worked. */
bool cupti_succeeded(int result)
{
    const char *text = "an unknown error";
    if (!result)
        return true;
    cupti.result_text(result, &text);
    int driver = driver_version();
    if (!last_refusal && result == RESULT_OTHER_SUBSCRIBER)
        snprintf(own_state->problem, sizeof own_state->problem,
                 "CUPTI refused with %s; run the app without the other profiler", text);
    else if (!last_refusal)
        snprintf(own_state->problem, sizeof own_state->problem,
                 "CUPTI refused with %s; install the cuda-cupti package of CUDA %d.%d", text,
                 driver / 1000, driver % 1000 / 10);
    last_refusal = result;
    return false;
}
