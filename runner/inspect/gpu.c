#include "inspect/gpu.h"

#include "base/file.h"
#include "base/path.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Words gpu_device_files(Arena *arena)
{
    Words patterns = text_split(arena, GPU_DEVICE_FILES, "|"), files = {0};
    FOR_EACH (pattern, patterns) {
        FOR_EACH (path, paths_matching(arena, *pattern))
            if (!is_directory(*path))
                words_add(arena, &files, *path);
    }
    return files;
}

double sysfs_number(const char *directory, const char *name)
{
    SCOPED_ARENA(scratch);
    const char *text = file_head(&scratch, path_join(&scratch, directory, name), 32);
    char *end;
    double number = strtod(text, &end);
    return end == text ? NAN : number;
}

DrmCards drm_cards(Arena *arena)
{
    DrmCards cards = {0};
    FOR_EACH (device, paths_matching(arena, "/sys/class/drm/renderD*/device"))
        *LIST_ADD(arena, &cards) =
            (DrmCard){path_name(path_real(arena, *device)),
                      gpu_type_of_pci_vendor((long)fmax(sysfs_number(*device, "vendor"), 0)),
                      sysfs_number(*device, "gpu_busy_percent") / 100};
    return cards;
}

Words drm_gpu_types(Arena *arena)
{
    DrmCards cards = drm_cards(arena);
    Words types = {0};
    FOR_EACH (card, cards)
        if (card->type)
            words_add(arena, &types, card->type);
    return types;
}

const char *host_gpu_type(void)
{
    SCOPED_ARENA(scratch);
    return path_exists("/dev/nvidiactl") ? GPU_TYPE_NVIDIA
                                         : most_capable_gpu_type(drm_gpu_types(&scratch));
}

static double parse_amount(const char *value)
{
    char *unit;
    double number = strtod(value, &unit);
    return number * (strstr(unit, "KiB") ? 1 << 10 : strstr(unit, "MiB") ? 1 << 20 : 1);
}

/* Engines that only copy memory or decode video are left out, because they run no kernels. */
#define COMPUTE_ENGINES(key)                                                                       \
    key "gfx|" key "compute|" key "render|" key "rcs|" key "ccs|" key "gpu|" key "vertex-tiler"

DrmClient drm_client_parse(Arena *arena, const char *fdinfo)
{
    DrmClient client = {.pci = "", .client = "", .clock = NAN};
    double nanoseconds = NAN, cycles = NAN, resident = 0, allocated = 0;
    FOR_EACH (line, text_split(arena, fdinfo, "\n")) {
        size_t length = strcspn(*line, ":");
        const char *key = text_slice(arena, *line, length);
        const char *value = text_trim(arena, *line + length + ((*line)[length] != '\0'));
        client.driver = text_equal(key, "drm-driver") ? value : client.driver;
        client.pci = text_equal(key, "drm-pdev") ? value : client.pci;
        client.client = text_equal(key, "drm-client-id") ? value : client.client;
        if (matches_any(COMPUTE_ENGINES("drm-engine-"), key))
            nanoseconds = fmax(nanoseconds, 0) + parse_amount(value);
        if (matches_any(COMPUTE_ENGINES("drm-cycles-"), key))
            cycles = fmax(cycles, 0) + parse_amount(value);
        if (matches_any(COMPUTE_ENGINES("drm-total-cycles-"), key))
            client.clock = parse_amount(value);
        resident += starts_with(key, "drm-resident-") ? parse_amount(value) : 0;
        allocated += starts_with(key, "drm-memory-") ? parse_amount(value) : 0;
    }
    client.work = isnan(client.clock) ? nanoseconds : cycles;
    client.memory_bytes = fmax(resident, allocated);
    return client;
}

bool is_gpu_driver(const char *module_name)
{
    return matches_any("libcuda.so*|libnvidia-opencl.so*|libamdocl*|libamdhip64*|libhsa-runtime64*|"
                       "libfglrx*|libigdrcl*|libze_intel_gpu*|libRusticlOpenCL*|libMesaOpenCL*",
                       module_name);
}
