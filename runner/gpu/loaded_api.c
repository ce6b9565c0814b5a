#include "gpu/loaded_api.h"

#include "base/mapped.h"
#include "base/path.h"
#include "inspect/binary.h"
#include "inspect/gpu.h"

#include <string.h>

/* `is_loaded_by_listing` says that a mere look at the list of devices loads every driver of the
 * API. NVIDIA's OpenCL driver then loads the CUDA driver too, so neither proves anything. */
static const struct {
    const char *api, *title, *drivers, *starts, *launches;
    bool is_loaded_by_listing;
} apis[] = {
    {"opencl", "OpenCL",
     "/libnvidia-opencl.so|/libamdocl|/libigdrcl|/libRusticlOpenCL|/libMesaOpenCL|/libpocl.so",
     "clCreateContext", "clEnqueueNDRangeKernel|clEnqueueTask", true},
    {"hip", "HIP", "/libamdhip64", "amdhip64", "hipLaunchKernel|hipModuleLaunchKernel", false},
    {"cuda", "CUDA", "/libcuda.so", "cuInit|libcuda.so|libcudart.so|nvcuda.dll|cudart32_|cudart64_",
     "cuLaunchKernel|cuLaunchGrid|cudaLaunch", false},
};

static void search_file(Arena *arena, LoadedApis *loaded, const char *path)
{
    SCOPED_ARENA(scratch);
    if (words_contain(loaded->searched, path))
        return;
    words_add(arena, &loaded->searched, text_copy(arena, path));
    /* A loader or a driver that comes with the app has every call, whatever the app uses. */
    if (!binary_facts(&scratch, path).architecture || is_gpu_driver(path_name(path)) ||
        matches_any("libOpenCL.so*|libreplay-*|[Oo]pen[Cc][Ll].dll", path_name(path)))
        return;
    AUTO_UNMAP MappedFile file = file_map(path);
    for (unsigned i = 0; i < COUNT_OF(apis); i++) {
        loaded->started |= (unsigned)mapped_holds_any(file, apis[i].starts) << i;
        loaded->launching |= (unsigned)mapped_holds_any(file, apis[i].launches) << i;
    }
}

static void search_own_code(Arena *arena, LoadedApis *loaded, pid_t pid, const char *maps,
                            const char *own_directory)
{
    SCOPED_ARENA(scratch);
    search_file(arena, loaded, path_real(&scratch, process_path(&scratch, pid, 0, "exe")));
    FOR_EACH (line, text_split(&scratch, maps, "\n")) {
        const char *path = strchr(*line, '/');
        if (path && own_directory && path_is_below(path, own_directory))
            search_file(arena, loaded, path);
    }
}

static const char *first_api(unsigned set)
{
    return set ? apis[__builtin_ctz(set)].api : NULL;
}

/* An app that has the calls of several APIs is taken to use the one whose driver it loaded. */
static const char *api_by_calls(const LoadedApis *loaded)
{
    unsigned called = loaded->launching ? loaded->launching : loaded->started;
    unsigned candidates = called ? called & loaded->drivers : loaded->drivers;
    return __builtin_popcount(candidates) == 1 ? first_api(candidates) : NULL;
}

const char *loaded_api_look(Arena *arena, LoadedApis *loaded, pid_t pid, const char *own_directory)
{
    SCOPED_ARENA(scratch);
    const char *maps = process_file(&scratch, pid, 0, "maps");
    bool may_only_list = false;
    for (unsigned i = 0; i < COUNT_OF(apis); i++) {
        MappedFile text = {maps, strlen(maps)};
        loaded->drivers |= (unsigned)mapped_holds_any(text, apis[i].drivers) << i;
        may_only_list |= apis[i].is_loaded_by_listing && loaded->drivers & 1U << i;
    }
    if (!may_only_list)
        return first_api(loaded->drivers);
    search_own_code(arena, loaded, pid, maps, own_directory);
    return api_by_calls(loaded);
}

const char *api_title(const char *api)
{
    FOR_EACH_ROW (row, apis)
        if (text_equal(row->api, api))
            return row->title;
    return api;
}
