#include "stress/move.h"

#include "base/path.h"
#include "driver/installed.h"
#include "driver/survey.h"
#include "task/device.h"

#include <stdlib.h>
#include <string.h>

static const char *other_device(Arena *arena, const Trial *trial)
{
    const Task *task = &trial->selection.task;
    if (task->devices.count != 1 || trial->options.probes.cpu_as_gpu)
        return NULL;
    Drivers drivers = survey_drivers(arena, task_gpu_needs(arena, task).apis,
                                     chosen_drivers(trial->options.opencl),
                                     &(DriverUser){.variables = trial->options.variables});
    FOR_EACH (offer, offered_devices(arena, drivers))
        if (offer->device->is_gpu && offer->device->number != task->devices.items[0] &&
            text_equal(offer->device->type, task->version.usage.gpu_type))
            return text_format(arena, DEVICE_PREFIX "%ld", offer->device->number);
    return NULL;
}

static bool has_device_for(const Driver *driver, const Trial *trial)
{
    const Task *task = &trial->selection.task;
    bool wants_gpu = task_uses_gpu(task) && !trial->options.probes.cpu_as_gpu;
    FOR_EACH (platform, driver->platforms)
        FOR_EACH (device, platform->devices)
            if (device->is_gpu == wants_gpu &&
                (!wants_gpu || text_equal(device->type, task->version.usage.gpu_type)))
                return true;
    return false;
}

/* Without --opencl-driver, nothing says which driver the app would be moved from. */
static const char *other_driver(Arena *arena, const Trial *trial)
{
    const OpenclChoice *choice = trial->options.opencl;
    if (!choice)
        return NULL;
    DriverUser user = {.variables = trial->options.variables};
    Drivers installed = installed_opencl_drivers(arena, user.variables);
    ask_drivers(arena, &user, &installed);
    FOR_EACH (driver, installed) {
        const char *file = driver_file(arena, &user, driver);
        bool is_chosen = false;
        FOR_EACH (chosen, choice->drivers) {
            const char *chosen_file = driver_file(arena, &user, chosen);
            is_chosen |= file && chosen_file && same_file(file, chosen_file);
        }
        if (!is_chosen && driver->icd && has_device_for(driver, trial))
            return driver->icd;
    }
    return NULL;
}

const char *find_move_target(Arena *arena, const StressedTask *task, const char **why_none)
{
    const Trial *trial = task->trial;
    const char *target = other_device(arena, trial);
    *why_none =
        task_uses_gpu(&trial->selection.task) || trial->options.opencl
            ? "this host has no second GPU of its type, and --opencl-driver chose no driver "
              "that has a counterpart here"
            : "the task uses no GPU";
    return target ? target : other_driver(arena, trial);
}

bool move_trial(Arena *arena, const char *target, Trial *trial, Error *error)
{
    ReplayOptions *options = &trial->options;
    if (starts_with(target, DEVICE_PREFIX)) {
        trial->selection.task = task_on_device(arena, &trial->selection.task,
                                               strtol(target + strlen(DEVICE_PREFIX), NULL, 10));
        return true;
    }
    OpenclChoice *choice = arena_alloc(arena, sizeof *choice);
    options->opencl = choice;
    options->opencl_driver = target;
    return opencl_choose(arena, target, options->variables, choice, error);
}
