#include "task/folding_gpus.h"

#include "base/path.h"
#include "inspect/gpu.h"
#include "task/folding_hardware.h"

#include <stdint.h>
#include <string.h>

#define GPU_OPTIONS "-gpu|-gpu-uuid|-gpu-platform|-gpu-vendor|-opencl-*|-cuda-*|-hip-*"

/* The id has the bus, slot and function in decimal, after the domain if that is not 0. */
static const char *pci_address(Arena *arena, const char *id)
{
    Words parts = text_split(arena, id, ":");
    long numbers[4] = {0};
    if (parts.count < 4 || parts.count > 5)
        return text_copy(arena, id);
    for (size_t i = 1; i < parts.count; i++)
        if (!parse_integer(parts.items[i], &numbers[i + 4 - parts.count]))
            return text_copy(arena, id);
    return text_format(arena, "%04lx:%02lx:%02lx.%lx", numbers[0], numbers[1], numbers[2],
                       numbers[3]);
}

static bool is_plain_word(const char *word)
{
    return *word && !word[strspn(word, "-0123456789abcdefghijklmnopqrstuvwxyz")];
}

static long index_at(const json_t *gpu, const char *path)
{
    double number = json_number_at(gpu, path);
    return number >= 0 && number <= UINT16_MAX ? (long)number : -1;
}

void unit_assign_gpu(Arena *arena, Task *task, const char *id, const json_t *logged,
                     const json_t *group)
{
    Usage *usage = &task->version.usage;
    UnitGpus gpus = {.assigned = pci_address(arena, id)};
    task->unit_gpus = ARENA_COPY(arena, gpus);
    const char *type = gpu_type_of_word(json_text_at(logged, "type"));
    const char *uuid = json_text_at(logged, "uuid");
    /* Without the log this is a guess, which the driver that has the card corrects. */
    usage->gpu_type = type ? type : host_gpu_type() ? host_gpu_type() : GPU_TYPE_NVIDIA;
    if (json_is_false(json_at(group, "cuda")))
        usage->plan_class = WITHOUT_CUDA;
    CoreGpu gpu = {.type = usage->gpu_type,
                   .uuid = is_plain_word(uuid) ? uuid : "",
                   .opencl_platform = index_at(logged, "opencl.platform"),
                   .opencl_device = index_at(logged, "opencl.device"),
                   .cuda_device = index_at(logged, "cuda.device"),
                   .hip_device =
                       json_is_false(json_at(group, "hip")) ? -1 : index_at(logged, "hip.device")};
    if (type)
        usage->cmdline = gpu_words(arena, task, &gpu);
}

void unit_take_logged_gpu(Arena *arena, Task *task, Words arguments)
{
    Usage *usage = &task->version.usage;
    const char *type = gpu_type_of_word(core_option(arguments, "-gpu-vendor"));
    if (!type)
        return;
    Words kept = {0};
    for (size_t i = 1; i + 1 < arguments.count; i += 2) {
        const char *option = arguments.items[i], *value = arguments.items[i + 1];
        if (matches_any(GPU_OPTIONS, option) && is_plain_word(option) && is_plain_word(value))
            words_extend(arena, &kept, WORDS(arena, option, value));
    }
    usage->gpu_type = type;
    usage->cmdline = words_join(arena, kept, " ");
    if (text_equal(type, GPU_TYPE_NVIDIA) &&
        text_equal(core_option(kept, "-gpu-platform"), "opencl"))
        usage->plan_class = WITHOUT_CUDA;
}
