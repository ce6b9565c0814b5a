#include "task/device.h"

#include "inspect/gpu.h"

#include <math.h>
#include <strings.h>

enum { MOST_DEVICES = 64 };

/* The API compares `gpu_type` exactly, so every spelling is mapped to the client's. */
static const struct {
    const char *type;
    const char *words; /* as they appear in program names, plan classes and --gpu-type */
} vendors[] = {
    {"NVIDIA", "nvidia*|cuda*"},
    {"ATI", "ati|ati[0-9]*|amd|hip|rocm"},
    {"intel_gpu", "intel|intel_gpu"},
};

static const char *vendor_called(const char *word)
{
    FOR_EACH_ROW (vendor, vendors)
        if (matches_any(vendor->words, word))
            return vendor->type;
    return NULL;
}

static Words program_words(Arena *arena, const Task *task)
{
    const TaskFile *program = task_program(task);
    return text_split(arena, text_lower(arena, program ? program->name : ""), "-_.");
}

static const char *vendor_in_name(Arena *arena, const Task *task)
{
    Words words = program_words(arena, task);
    FOR_EACH (word, words)
        if (vendor_called(*word))
            return vendor_called(*word);
    return NULL;
}

static void assume_gpu(Arena *arena, Task *task)
{
    const char *type = vendor_in_name(arena, task);
    if (!type)
        type = host_gpu_type();
    task->version.usage.gpu_type = type ? type : "NVIDIA";
}

void task_guess_gpu(Arena *arena, Task *task)
{
    Words words = program_words(arena, task);
    if (vendor_in_name(arena, task) || words_contain(words, "opencl"))
        assume_gpu(arena, task);
}

bool task_assign_devices(Arena *arena, Task *task, const TaskRequest *request, Error *error)
{
    Usage *usage = &task->version.usage;
    if (request->gpu_type) {
        const char *known = vendor_called(text_lower(arena, request->gpu_type));
        usage->gpu_type = known ? known : request->gpu_type;
    } else if (!task_uses_gpu(task) &&
               (request->devices.count || request->has_opencl_index || request->needs_gpu)) {
        assume_gpu(arena, task);
        words_format(arena, &task->warnings,
                     "the task names no GPU type, so %s is assumed; --gpu-type changes it",
                     usage->gpu_type);
    }
    if (!task_uses_gpu(task)) {
        task->devices = (Devices){0};
        return true;
    }
    if (usage->gpu_count > MOST_DEVICES)
        return FAIL(error, CAUSE_BAD_INPUT, "task %s asks for %g GPUs; the limit is %d", task->name,
                    usage->gpu_count, MOST_DEVICES);
    if (usage->gpu_count <= 0)
        usage->gpu_count = 1;

    if (request->devices.count || !task->devices.count) {
        task->devices = (Devices){0};
        FOR_EACH (device, request->devices)
            *LIST_ADD(arena, &task->devices) = *device;
        for (long device = 0; !request->devices.count && (double)device < usage->gpu_count;
             device++)
            *LIST_ADD(arena, &task->devices) = device;
        task->opencl_index = task->devices.count ? task->devices.items[0] : -1;
    }
    if (ceil(usage->gpu_count) != (double)task->devices.count)
        usage->gpu_count = (double)task->devices.count;
    if (request->has_opencl_index)
        task->opencl_index = request->opencl_index;
    return true;
}
