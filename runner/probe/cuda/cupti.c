#include "probe/cuda/cupti.h"

#include "probe/recorder.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Cupti cupti;

void *driver_function(const char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver ? dlsym(driver, name) : NULL;
}

static long driver_major_version(void)
{
    int (*get_version)(int *version), version = 0;
    *(void **)&get_version = driver_function("cuDriverGetVersion");
    return get_version && get_version(&version) == 0 ? version / 1000 : 99;
}

static bool find_functions(void *library)
{
    const struct {
        const char *name;
        void *address;
    } functions[] = {
        {"cuptiSubscribe", &cupti.subscribe},
        {"cuptiEnableDomain", &cupti.enable_domain},
        {"cuptiEnableCallback", &cupti.enable_callback},
        {"cuptiActivityRegisterCallbacks", &cupti.register_buffers},
        {"cuptiActivityEnable", &cupti.enable_activity},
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

bool cupti_load(void)
{
    long newest = driver_major_version();
    char *paths = strdup(shared->settings.cupti_paths), *rest = paths, *path;
    bool loaded = false;
    while (!loaded && (path = strsep(&rest, "\n"))) {
        const char *name = strrchr(path, '/'), *version = name ? strstr(name, ".so.") : NULL;
        if (version && strtol(version + strlen(".so."), NULL, 10) <= newest)
            loaded = find_functions(dlopen(path, RTLD_NOW));
    }
    free(paths);
    if (!loaded)
        snprintf(shared->probes[PROBE_CUDA].problem, sizeof shared->probes[0].problem,
                 "it found no CUPTI library of version %ld or lower; install the CUDA Toolkit's "
                 "cuda-cupti package, or put its folder in LD_LIBRARY_PATH",
                 newest);
    return loaded;
}

bool cupti_succeeded(int result)
{
    const char *text = "an unknown error";
    if (!result)
        return true;
    cupti.result_text(result, &text);
    snprintf(shared->probes[PROBE_CUDA].problem, sizeof shared->probes[0].problem,
             "CUPTI refused with %s", text);
    return false;
}
