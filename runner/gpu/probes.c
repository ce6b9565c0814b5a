#include "gpu/probes.h"

#include "base/file.h"
#include "base/memory_file.h"
#include "base/path.h"
#include "cuda_image/driver_api.h"
#include "gpu/forcing.h"
#include "inspect/gpu_apis.h"
#include "inspect/gpu_vendors.h"
#include "inspect/libraries.h"
#include "slot/environment.h"
#include "task/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The OpenCL probe traces while it forces, but CUDA's stand-in does not. */
bool probes_trace(const ProbeOptions *options)
{
    return options->trace || forces_api(&options->forcing, FORCED_OPENCL) ||
           (options->cpu_as_gpu && !options->avoids_tracing);
}

static const char *version_of(const char *path)
{
    return strstr(path_name(path), ".so.") + strlen(".so.");
}

static bool holds_same_file(Words paths, const char *path)
{
    FOR_EACH (other, paths)
        if (same_file(*other, path))
            return true;
    return false;
}

Words find_cupti(Arena *arena, Words library_directories)
{
    static const char *const toolkits[] = {
        "/usr/local/cuda*/lib64",
        "/usr/local/cuda*/extras/CUPTI/lib64",
        "/opt/cuda/extras/CUPTI/lib64",
        "/opt/nvidia/nsight-systems/*/target-linux-*",
        "/opt/nvidia/nsight-compute/*/host/target-linux-*",
    };
    static const char name[] = "libcupti.so.[0-9]*";
    Words found = {0}, sorted = {0};
    FOR_EACH (directory, library_directories)
        words_extend(arena, &found,
                     paths_matching(arena, path_join(arena, glob_escape(arena, *directory), name)));
    words_extend(arena, &found, cached_libraries(arena, name));
    FOR_EACH_ROW (toolkit, toolkits)
        words_extend(arena, &found, paths_matching(arena, path_join(arena, *toolkit, name)));
    /* Names such as libcupti.so.2025.3.1 are left out, since they are other names for the same
     * files. Only the probe learns the driver's version, so it chooses among the rest. */
    for (long major = 99; major >= 9; major--)
        FOR_EACH (path, found)
            if (strtol(version_of(*path), NULL, 10) == major && !holds_same_file(sorted, *path))
                words_add(arena, &sorted, *path);
    return sorted;
}

bool loader_has_layers(const char *path)
{
    AUTO_UNMAP MappedFile file = file_map(path);
    return mapped_holds_any(file, "OPENCL_LAYERS");
}

static bool create_shared_memory(Probes *probes, Error *error)
{
    probes->shared = memory_file_create("boinc-replay-ledger", probes->path, sizeof(ProbeMemory),
                                        &probes->descriptor);
    if (!probes->shared)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot create shared memory for the probes");
    probes->shared->settings.size = sizeof(ProbeMemory);
    return true;
}

/* Sets the variable to a list of two paths, either of which may be empty or NULL. */
static void set_paths(Arena *arena, Words *variables, const char *name, const char *first,
                      const char *second)
{
    const char *colon = is_empty(first) || is_empty(second) ? "" : ":";
    variables_put(
        arena, variables,
        text_format(arena, "%s=%s%s%s", name, first ? first : "", colon, second ? second : ""));
}

static bool find_probe(Arena *arena, const char *name, const char **path, Error *error)
{
    *path = installed_file(arena, name);
    if (strchr(*path, ':'))
        return FAIL(error, CAUSE_CANNOT_START, "cannot load %s: its path has a colon in it", *path);
    return is_file(*path) ||
           FAIL(error, CAUSE_CANNOT_START,
                "cannot find the probe %s; `boinc-replay doctor` says what this build lacks",
                *path);
}

/* A client's service may load our probes already, for sleeping waits. They must not be loaded
 * twice, nor be taken for the real loader. A list that holds none of them is returned itself. */
static const char *without_our_probes(Arena *arena, const char *list)
{
    Words paths = text_split(arena, list ? list : "", ":"), others = {0};
    FOR_EACH (path, paths)
        if (!matches_any("*/" CUDA_PROBE "|*/" OPENCL_PROBE "|*/boinc-replay/loader", *path))
            words_add(arena, &others, *path);
    return others.count == paths.count ? list : words_join(arena, others, ":");
}

static const char *other_injection(Arena *arena, const Words *base, Words variables)
{
    return without_our_probes(arena, variable_value_over(base, variables, CUDA_INJECTION));
}

static bool load_cuda_probe(Arena *arena, const LibrarySearch *search, const Words *base,
                            Words *variables, ProbeSettings *settings, Error *error)
{
    const char *probe, *other = other_injection(arena, base, *variables);
    if (!is_empty(other))
        return FAIL(error, CAUSE_USAGE,
                    "--gpu-trace needs CUDA_INJECTION64_PATH, which already names %s; CUDA loads "
                    "only one such library",
                    other);
    if (!find_probe(arena, CUDA_PROBE, &probe, error))
        return false;
    Words cupti = find_cupti(arena, library_directories(arena, search));
    snprintf(settings->cupti_paths, sizeof settings->cupti_paths, "%s",
             words_join(arena, cupti, "\n"));
    variables_put(arena, variables, text_format(arena, CUDA_INJECTION "=%s", probe));
    return true;
}

static bool load_opencl_probe(Arena *arena, const LibrarySearch *given, const Words *base,
                              Words *variables, Error *error)
{
    LibrarySearch search = *given;
    search.library_path = without_our_probes(arena, given->library_path);
    if (search.library_path != given->library_path)
        set_paths(arena, variables, "LD_LIBRARY_PATH", search.library_path, NULL);
    const char *probe, *loader = find_library(arena, &search, "libOpenCL.so.1");
    if (!loader || loader_has_layers(loader)) {
        if (!find_probe(arena, OPENCL_PROBE, &probe, error))
            return false;
        const char *layers = variable_value_over(base, *variables, "OPENCL_LAYERS");
        /* The last layer is the one nearest to the app. */
        set_paths(arena, variables, "OPENCL_LAYERS", without_our_probes(arena, layers), probe);
        return true;
    }
    if (!find_probe(arena, "loader/libOpenCL.so.1", &probe, error))
        return false;
    set_paths(arena, variables, "LD_LIBRARY_PATH", path_directory(arena, probe),
              search.library_path);
    variables_put(arena, variables, text_format(arena, LOADER_VARIABLE "=%s", loader));
    return true;
}

static void set_up_cpu_as_gpu(const Task *task, ProbeSettings *settings)
{
    snprintf(settings->cpu_as_gpu_vendor, sizeof settings->cpu_as_gpu_vendor, "%s",
             opencl_vendor_of_gpu_type(task->version.usage.gpu_type));
    long highest = task->opencl_index;
    FOR_EACH (device, task->devices)
        highest = *device > highest ? *device : highest;
    settings->cpu_as_gpu_count = highest > 0 && highest < 64 ? (uint32_t)highest + 1 : 1;
}

/* Gives NULL unless the app would find a driver that the stand-in can load. */
static const char *real_cuda_driver(Arena *arena, const LibrarySearch *search, const char *stand_in)
{
    const char *driver = find_library(arena, search, CUDA_LIBRARY);
    return driver && !same_file(driver, stand_in) &&
                   text_equal(binary_facts(arena, driver).architecture,
                              binary_facts(arena, "/proc/self/exe").architecture)
               ? driver
               : NULL;
}

/* `is_loaded` stays false on a host without CUDA. */
static bool load_cuda_stand_in(Arena *arena, const LibrarySearch *search, Words *variables,
                               bool *is_loaded, Error *error)
{
    const char *stand_in,
        *driver = real_cuda_driver(arena, search, installed_file(arena, CUDA_STAND_IN));
    if (!driver)
        return true;
    if (!find_probe(arena, CUDA_STAND_IN, &stand_in, error))
        return false;
    set_paths(arena, variables, "LD_LIBRARY_PATH", path_directory(arena, stand_in),
              search->library_path);
    variables_put(arena, variables, text_format(arena, CUDA_DRIVER_VARIABLE "=%s", driver));
    return *is_loaded = true;
}

static bool open_shared_memory(Arena *arena, const ProbeOptions *options, const Slot *slot,
                               Words *variables, Probes *probes, Error *error)
{
    if (!create_shared_memory(probes, error))
        return false;
    ProbeSettings *settings = &probes->shared->settings;
    settings->block_on_wait = options->block_on_wait;
    settings->wants_spans = options->timeline;
    settings->forcing = options->forcing;
    settings->is_untraced = !probes_trace(options);
    if (options->cpu_as_gpu)
        set_up_cpu_as_gpu(slot->task, settings);
    words_format(arena, variables, PROBE_MEMORY_VARIABLE "=%s",
                 memory_file_path(arena, probes->path, probes->descriptor));
    add_forcing_variables(arena, &options->forcing, options->base_environment, variables);
    return true;
}

static LibrarySearch search_of(const Slot *slot, Words variables)
{
    return (LibrarySearch){slot->program, slot->directory,
                           variable_value(variables, "LD_LIBRARY_PATH")};
}

SleepingApis sleeping_apis(Arena *arena, const Task *task)
{
    Words apis = task_gpu_needs(arena, task).apis;
    bool has_cuda = words_contain(apis, API_CUDA), has_opencl = words_contain(apis, API_OPENCL);
    return (SleepingApis){has_cuda || !has_opencl, has_opencl || !has_cuda};
}

/* `search` is NULL if the OpenCL probe is loaded anyway. */
static bool add_sleep_variables(Arena *arena, const Task *task, const LibrarySearch *search,
                                const Words *base, Words *variables, Error *error)
{
    SleepingApis apis = sleeping_apis(arena, task);
    const char *probe;
    variables_put(arena, variables, GPU_WAIT_VARIABLE "=block");
    if (apis.has_cuda && is_empty(other_injection(arena, base, *variables))) {
        if (!find_probe(arena, CUDA_PROBE, &probe, error))
            return false;
        variables_put(arena, variables, text_format(arena, CUDA_INJECTION "=%s", probe));
    }
    return !apis.has_opencl || !search || load_opencl_probe(arena, search, base, variables, error);
}

bool sleep_variables(Arena *arena, const Task *task, Words base, Words *variables, Error *error)
{
    LibrarySearch search = {task_program(task)->source, "/",
                            variable_value_over(&base, *variables, "LD_LIBRARY_PATH")};
    return add_sleep_variables(arena, task, &search, &base, variables, error);
}

bool probes_open(Arena *arena, const ProbeOptions *options, const Slot *slot,
                 const char *memory_path, Words *variables, Probes *probes, Error *error)
{
    *probes = (Probes){.descriptor = -1, .path = memory_path};
    bool changes_opencl = options->cpu_as_gpu || forces_api(&options->forcing, FORCED_OPENCL);
    bool changes_cuda = forces_api(&options->forcing, FORCED_CUDA), has_stand_in = false;
    const Words *base = options->base_environment;
    LibrarySearch search = search_of(slot, *variables);
    if ((options->trace || changes_opencl || changes_cuda) &&
        !open_shared_memory(arena, options, slot, variables, probes, error))
        return false;
    if (options->trace &&
        !load_cuda_probe(arena, &search, base, variables, &probes->shared->settings, error))
        return false;
    if ((options->record || changes_cuda) &&
        !load_cuda_stand_in(arena, &search, variables, &has_stand_in, error))
        return false;
    search = search_of(slot, *variables);
    bool needs_opencl = options->trace || options->record || changes_opencl;
    if (options->sleeps && !add_sleep_variables(arena, slot->task, needs_opencl ? NULL : &search,
                                                base, variables, error))
        return false;
    if (!needs_opencl || load_opencl_probe(arena, &search, base, variables, error))
        return true;
    words_add(arena, &probes->warnings, text_copy(arena, error->text));
    /* A CUDA app can be traced and recorded without the OpenCL probe. */
    return !changes_opencl && (!options->record || has_stand_in);
}

void probes_close(Probes *probes)
{
    if (!probes->shared)
        return;
    munmap(probes->shared, sizeof(ProbeMemory));
    probes->shared = NULL;
    close_descriptor(&probes->descriptor);
}
