#include "task/device.h"

#include "driver/choice.h"
#include "driver/survey.h"
#include "inspect/binary.h"
#include "inspect/gpu.h"
#include "inspect/gpu_apis.h"

#include <math.h>

enum { MOST_DEVICES = 64 };

static Words program_words(Arena *arena, const Task *task)
{
    const TaskFile *program = task_program(task);
    return text_split(arena, text_lower(arena, program ? program->name : ""), "-_.");
}

static const char *gpu_type_in_name(Arena *arena, const Task *task)
{
    FOR_EACH (word, program_words(arena, task))
        if (gpu_type_of_word(*word))
            return gpu_type_of_word(*word);
    return NULL;
}

static bool may_hold_code(const TaskFile *file)
{
    return file->role == ROLE_APP || (file->role == ROLE_INPUT && file->executable);
}

/* Every program and library of the task is searched, because the GPU may be used by a wrapper's
 * child or by one of the app's own libraries. */
static Words task_gpu_apis(Arena *arena, const Task *task)
{
    Words apis = {0};
    FOR_EACH (file, task->files) {
        if (!may_hold_code(file) || !binary_facts(arena, file->source).architecture)
            continue;
        AUTO_UNMAP MappedFile binary = file_map(file->source);
        add_gpu_apis(arena, binary, &apis);
    }
    return apis;
}

/* Gives the best GPU on which one of `apis` works here, or NULL. It can take a second. */
static const char *offered_type(Arena *arena, Words apis, const TaskRequest *request)
{
    Drivers drivers = survey_drivers(arena, apis, chosen_drivers(request->opencl),
                                     &(DriverUser){.variables = request->environment});
    return most_capable_gpu_type(offered_gpu_types(arena, apis, drivers));
}

/* Chooses a type for a task that must have a GPU. If the host has none, it guesses the most common
 * kind. */
static const char *likeliest_type(Arena *arena, const Task *task, const TaskRequest *request)
{
    const char *type = gpu_type_in_name(arena, task);
    if (!type && !request->needs_gpu) /* --cpu-as-gpu hides the real GPUs from the app. */
        type = offered_type(arena, task_gpu_apis(arena, task), request);
    type = type ? type : host_gpu_type();
    return type ? type : GPU_TYPE_NVIDIA;
}

/* Only a task that was put together from a bare program has no version from a server. */
static bool is_bare_program(const Task *task)
{
    return (!task->version.version_num || task->layout->numbers_are_types) &&
           !*task->version.platform;
}

static bool is_named_for_gpu(Arena *arena, const Task *task)
{
    return is_bare_program(task) && task_program(task) && task_program(task)->chosen_by_user &&
           (gpu_type_in_name(arena, task) || words_contain(program_words(arena, task), "opencl"));
}

/* A task that a server made a CPU task stays one, even if its program could use a GPU too. The
 * exception is when the user has put in another program, which cannot start without a GPU. */
static bool may_choose_by_program(const Task *task, const TaskRequest *request)
{
    if (request->plain || !task_program(task))
        return false;
    AUTO_UNMAP MappedFile chosen = request->program ? file_map(request->program) : (MappedFile){0};
    return is_bare_program(task) || asks_client_for_gpu(chosen);
}

/* This is for when no driver offered a GPU. A driver that we could not load may still load for the
 * app, which has its own library path. So the host's card is assumed to work, but only where that
 * cannot turn a working CPU run into a failing one. */
static const char *type_of_card(const Task *task, Words apis)
{
    const char *card = apis.count ? host_gpu_type() : NULL;
    if (text_equal(card, GPU_TYPE_NVIDIA) && words_contain(apis, API_CUDA))
        return card;
    AUTO_UNMAP MappedFile program = card ? file_map(task_program(task)->source) : (MappedFile){0};
    return asks_client_for_gpu(program) ? card : NULL;
}

/* If the host has no GPU for the program, the task stays a CPU task, since some such programs fall
 * back on the processor. If this one fails instead, the verdict says that the GPU is missing. */
static void choose_type_by_program(Arena *arena, Task *task, const TaskRequest *request)
{
    Words apis = task_gpu_apis(arena, task);
    const char *type = offered_type(arena, apis, request);
    if (!type && !(type = type_of_card(task, apis)))
        return;
    task->version.usage.gpu_type = type;
    words_format(arena, &task->warnings,
                 "the program uses %s, so it was given this host's %s GPU; --gpu-type and --device "
                 "choose another",
                 words_join(arena, apis, " or "), type);
}

static void choose_gpu_type(Arena *arena, Task *task, const TaskRequest *request)
{
    Usage *usage = &task->version.usage;
    if (request->gpu_type) {
        const char *known = gpu_type_of_word(text_lower(arena, request->gpu_type));
        usage->gpu_type = known ? known : request->gpu_type;
    } else if (task_uses_gpu(task)) {
        return;
    } else if (is_named_for_gpu(arena, task)) {
        usage->gpu_type = likeliest_type(arena, task, request);
    } else if (request->devices.count || request->has_opencl_index || request->needs_gpu) {
        usage->gpu_type = likeliest_type(arena, task, request);
        /* The processor can stand in for any type. */
        if (request->devices.count || request->has_opencl_index)
            words_format(arena, &task->warnings,
                         "the task names no GPU type, so %s is assumed; --gpu-type changes it",
                         usage->gpu_type);
    } else if (may_choose_by_program(task, request)) {
        choose_type_by_program(arena, task, request);
    }
}

/* The client calls another vendor's GPU by the device's name, but the BOINC API finds it by its
 * vendor. */
static const char *type_for_api(Arena *arena, const char *type, const TaskRequest *request)
{
    if (!*type || !text_equal(opencl_vendor_of_gpu_type(type), type))
        return type;
    Drivers drivers =
        survey_drivers(arena, WORDS(arena, API_OPENCL), chosen_drivers(request->opencl),
                       &(DriverUser){.variables = request->environment});
    FOR_EACH (offer, offered_devices(arena, drivers))
        if (text_equal(offer->device->name, type))
            return offer->device->type;
    return type;
}

bool task_assign_devices(Arena *arena, Task *task, const TaskRequest *request, Error *error)
{
    Usage *usage = &task->version.usage;
    choose_gpu_type(arena, task, request);
    usage->gpu_type = type_for_api(arena, usage->gpu_type, request);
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
        LIST_EXTEND(arena, &task->devices, request->devices);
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

bool task_may_use_gpu(const Task *task)
{
    return task_uses_gpu(task) || is_bare_program(task) || task_program(task)->chosen_by_user;
}

GpuNeeds task_gpu_needs(Arena *arena, const Task *task)
{
    GpuNeeds needs = {0};
    needs.apis = task_gpu_apis(arena, task);
    FOR_EACH (file, task->files)
        needs.is_packed |= may_hold_code(file) && binary_facts(arena, file->source).packer;
    /* A packed program shows no API, but its plan class may name one. */
    if (!needs.apis.count)
        needs.apis = gpu_apis_named_in(arena, task->version.usage.plan_class);
    return needs;
}

Task task_on_device(Arena *arena, const Task *task, long device)
{
    Task moved = task_copy(arena, task);
    if (!moved.devices.count)
        return moved;
    moved.opencl_index = moved.devices.items[0] = device;
    if (moved.layout->follow_device)
        moved.layout->follow_device(arena, &moved);
    return moved;
}
