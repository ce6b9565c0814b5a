#include "inspect/gpu_kfd.h"

#include "base/file.h"
#include "base/path.h"
#include "inspect/gpu.h"

#include <math.h>

#define KFD_DIRECTORY "/sys/class/kfd/kfd"

static void add_process(Arena *arena, pid_t pid, double gpu_id, KfdUse *use)
{
    const char *process = text_format(arena, KFD_DIRECTORY "/proc/%d", pid);
    double memory = sysfs_number(process, text_format(arena, "vram_%.0f", gpu_id));
    if (!isnan(memory))
        use->memory_bytes = fmax(use->memory_bytes, 0) + memory;
    use->is_computing |=
        sysfs_number(process, text_format(arena, "stats_%.0f/cu_occupancy", gpu_id)) > 0;
    FOR_EACH (queue, paths_matching(arena, path_join(arena, process, "queues/*")))
        use->has_queue |= sysfs_number(*queue, "gpuid") == gpu_id;
}

static const char *device_of_node(Arena *arena, const char *node)
{
    const char *properties = file_head(arena, path_join(arena, node, "properties"), 8192);
    const char *minor = text_between(arena, properties, "drm_render_minor ", "\n");
    return text_format(arena, "/sys/class/drm/renderD%s/device", minor ? minor : "");
}

KfdCards kfd_cards(Arena *arena, Pids processes)
{
    KfdCards cards = {0};
    FOR_EACH (node, paths_matching(arena, KFD_DIRECTORY "/topology/nodes/*")) {
        double gpu_id = sysfs_number(*node, "gpu_id"); /* A processor's node has 0. */
        const char *device = device_of_node(arena, *node);
        if (!(gpu_id > 0) || !is_directory(device))
            continue;
        KfdCard card = {path_name(path_real(arena, device)),
                        sysfs_number(device, "gpu_busy_percent") / 100, .use.memory_bytes = NAN};
        FOR_EACH (pid, processes)
            add_process(arena, *pid, gpu_id, &card.use);
        *LIST_ADD(arena, &cards) = card;
    }
    return cards;
}
