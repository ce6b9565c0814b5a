#include "gpu/probes.h"

#include "base/file.h"
#include "base/path.h"
#include "inspect/gpu_vendors.h"
#include "inspect/libraries.h"
#include "slot/environment.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    LibrarySearch search;
    Words *variables;
    Probes *probes;
} Loading;

static long major_version(const char *path)
{
    return strtol(strstr(path_name(path), ".so.") + strlen(".so."), NULL, 10);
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
    /* One of each major version. Names such as libcupti.so.2025.3.1 are the same files again. */
    for (long major = 99; major >= 9; major--) {
        size_t before = sorted.count;
        FOR_EACH (path, found)
            if (sorted.count == before && major_version(*path) == major)
                words_add(arena, &sorted, *path);
    }
    return sorted;
}

bool loader_has_layers(const char *path)
{
    AUTO_UNMAP MappedFile file = file_map(path);
    return mapped_holds_any(file, "OPENCL_LAYERS");
}

static bool create_ledger(Probes *probes, Error *error)
{
    probes->descriptor = memfd_create("boinc-replay-ledger", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *mapped = MAP_FAILED;
    if (probes->descriptor >= 0 && ftruncate(probes->descriptor, sizeof(Ledger)) == 0)
        mapped =
            mmap(NULL, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, probes->descriptor, 0);
    if (mapped == MAP_FAILED) {
        close_descriptor(&probes->descriptor);
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot create shared memory for the probes");
    }
    fcntl(probes->descriptor, F_ADD_SEALS, F_SEAL_SHRINK); /* or an app could crash us */
    probes->ledger = mapped;
    probes->ledger->settings.size = sizeof(Ledger);
    return true;
}

/* Either path may be empty or NULL. */
static void set_paths(const Loading *loading, const char *name, const char *first,
                      const char *second)
{
    variables_put(loading->arena, loading->variables,
                  text_format(loading->arena, "%s=%s%s%s", name, first ? first : "",
                              is_empty(first) || is_empty(second) ? "" : ":",
                              second ? second : ""));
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

static bool load_cuda_probe(const Loading *loading, Error *error)
{
    Arena *arena = loading->arena;
    const char *probe, *other = variable_value(*loading->variables, "CUDA_INJECTION64_PATH");
    if (!is_empty(other))
        return FAIL(error, CAUSE_USAGE,
                    "--gpu-trace needs CUDA_INJECTION64_PATH, which already names %s; CUDA loads "
                    "only one such library",
                    other);
    if (!find_probe(arena, CUDA_PROBE, &probe, error))
        return false;
    LedgerSettings *shared = &loading->probes->ledger->settings;
    Words cupti = find_cupti(arena, library_directories(arena, &loading->search));
    snprintf(shared->cupti_paths, sizeof shared->cupti_paths, "%s", words_join(arena, cupti, "\n"));
    words_format(arena, loading->variables, "CUDA_INJECTION64_PATH=%s", probe);
    return true;
}

static bool load_opencl_probe(const Loading *loading, Error *error)
{
    Arena *arena = loading->arena;
    const char *probe, *loader = find_library(arena, &loading->search, "libOpenCL.so.1");
    if (!loader || loader_has_layers(loader)) {
        if (!find_probe(arena, OPENCL_PROBE, &probe, error))
            return false;
        /* The last layer is the one nearest to the app. */
        set_paths(loading, "OPENCL_LAYERS", variable_value(*loading->variables, "OPENCL_LAYERS"),
                  probe);
        return true;
    }
    if (!find_probe(arena, "loader/libOpenCL.so.1", &probe, error))
        return false;
    set_paths(loading, "LD_LIBRARY_PATH", path_directory(arena, probe),
              loading->search.library_path);
    words_format(arena, loading->variables, LOADER_VARIABLE "=%s", loader);
    return true;
}

static void present_processor(const Task *task, LedgerSettings *shared)
{
    snprintf(shared->presented_vendor, sizeof shared->presented_vendor, "%s",
             opencl_vendor_of_gpu_type(task->version.usage.gpu_type));
    long highest = task->opencl_index;
    FOR_EACH (device, task->devices)
        highest = *device > highest ? *device : highest;
    shared->presented_copies = highest > 0 && highest < 64 ? (uint32_t)highest + 1 : 1;
}

bool probes_open(Arena *arena, const ProbeOptions *options, const Slot *slot, Words *variables,
                 Probes *probes, Error *error)
{
    *probes = (Probes){.descriptor = -1};
    if (!options->trace && !options->cpu_as_gpu)
        return true;
    if (!create_ledger(probes, error))
        return false;
    LedgerSettings *shared = &probes->ledger->settings;
    shared->block_on_wait = options->block_on_wait;
    shared->wants_spans = options->timeline;
    if (options->cpu_as_gpu)
        present_processor(slot->task, shared);
    Loading loading = {
        arena,
        {slot->program, slot->directory, variable_value(*variables, "LD_LIBRARY_PATH")},
        variables,
        probes};
    words_format(arena, variables, LEDGER_VARIABLE "=/proc/%d/fd/%d", getpid(), probes->descriptor);
    if (options->trace && !load_cuda_probe(&loading, error))
        return false;
    if (load_opencl_probe(&loading, error))
        return true;
    words_add(arena, &probes->warnings, text_copy(arena, error->text));
    return !options->cpu_as_gpu; /* a CUDA app can do without it */
}

void probes_close(Probes *probes)
{
    if (!probes->ledger)
        return;
    munmap(probes->ledger, sizeof(Ledger));
    probes->ledger = NULL;
    close_descriptor(&probes->descriptor);
}
