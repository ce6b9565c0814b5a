#include "task/folding_hardware.h"

#include "driver/choice.h"
#include "driver/survey.h"
#include "inspect/gpu_vendors.h"
#include "task/arguments.h"

#include <math.h>
#include <sched.h>
#include <string.h>

enum { MOST_THREADS = 4096 };

const char *core_option(Words arguments, const char *option)
{
    for (size_t i = 0; i + 1 < arguments.count; i++)
        if (text_equal(arguments.items[i], option))
            return arguments.items[i + 1];
    return "";
}

static long number_option(Words arguments, const char *option)
{
    long number;
    return parse_integer(core_option(arguments, option), &number) ? number : -1;
}

static bool user_names(Arena *arena, const Task *task, const char *options)
{
    Words words = split_arguments(arena, task->workunit.command_line);
    words_extend(arena, &words, task->extra_args);
    FOR_EACH (word, words)
        if (matches_any(options, *word))
            return true;
    return false;
}

static bool user_names_gpu(Arena *arena, const Task *task)
{
    return user_names(arena, task, "-gpu|-gpu-uuid|-opencl-device|-cuda-device|-hip-device");
}

/* A new client leaves one processor free. */
static void name_processors(Arena *arena, Task *task)
{
    Usage *usage = &task->version.usage;
    cpu_set_t allowed;
    int processors = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    if (usage->avg_ncpus < 1)
        usage->avg_ncpus = processors > 1 ? processors - 1 : 1;
    long threads = lround(fmin(usage->avg_ncpus, MOST_THREADS));
    bool is_users = user_names(arena, task, "-np|-nt") || user_names_gpu(arena, task);
    usage->cmdline = is_users ? "" : text_format(arena, "-np %ld", threads);
    if (!is_users && threads > processors)
        words_format(arena, &task->warnings,
                     "the unit runs on %ld threads, and this host has %d processor%s; --cmdline "
                     "'-np %d' changes that",
                     threads, processors, plural((size_t)processors), processors);
}

static const char *vendor_word(Arena *arena, const char *type)
{
    return text_equal(type, GPU_TYPE_AMD) ? "amd"
           : starts_with(type, "intel")   ? "intel"
                                          : quote_argument(arena, text_lower(arena, type));
}

static bool may_use_cuda(const Task *task)
{
    return !text_equal(task->version.usage.plan_class, WITHOUT_CUDA);
}

const char *gpu_words(Arena *arena, const Task *task, const CoreGpu *gpu)
{
    bool with_cuda = gpu->cuda_device >= 0 && may_use_cuda(task);
    Buffer line = {0};
    if (*gpu->uuid)
        buffer_format(arena, &line, "-gpu-uuid %s ", gpu->uuid);
    buffer_format(arena, &line, "-gpu-platform %s -gpu-vendor %s", with_cuda ? "cuda" : "opencl",
                  vendor_word(arena, gpu->type));
    if (gpu->opencl_device >= 0)
        buffer_format(arena, &line, " -opencl-platform %ld -opencl-device %ld",
                      gpu->opencl_platform, gpu->opencl_device);
    if (with_cuda)
        buffer_format(arena, &line, " -cuda-platform 0 -cuda-device %ld", gpu->cuda_device);
    if (gpu->hip_device >= 0)
        buffer_format(arena, &line, " -hip-platform 0 -hip-device %ld", gpu->hip_device);
    if (gpu->opencl_device >= 0)
        buffer_format(arena, &line, " -gpu %ld", gpu->opencl_device);
    return buffer_text(&line);
}

static void name_gpu(Arena *arena, Task *task, const CoreGpu *gpu)
{
    task->version.usage.cmdline = gpu_words(arena, task, gpu);
    task->devices.items[0] = gpu->number;
    task->opencl_index = gpu->opencl_device;
}

static CoreGpu unseen_gpu(const char *type, long number)
{
    return (CoreGpu){type, "", "", "", number, -1, -1, -1, -1};
}

static CoreGpu guessed_gpu(const Task *task)
{
    CoreGpu gpu = unseen_gpu(task->version.usage.gpu_type, task->devices.items[0]);
    gpu.opencl_platform = 0;
    gpu.opencl_device = task->opencl_index < 0 ? gpu.number : task->opencl_index;
    if (text_equal(gpu.type, GPU_TYPE_NVIDIA))
        gpu.cuda_device = gpu.number;
    return gpu;
}

/* CUDA's cards come first, so they have CUDA's numbers, as they have under BOINC. */
static void add_offer(Arena *arena, UnitGpus *gpus, const Offer *offer)
{
    const DriverDevice *device = offer->device;
    CoreGpu *gpu = NULL;
    FOR_EACH (known, gpus->offered)
        if (*device->pci && strcasecmp(known->pci, device->pci) == 0)
            gpu = known;
    if (!gpu) {
        gpu = LIST_ADD(arena, &gpus->offered);
        *gpu = unseen_gpu(device->type, (long)gpus->offered.count - 1);
        gpu->name = device->name;
        gpu->pci = device->pci;
    }
    if (text_equal(offer->api, API_CUDA)) {
        gpu->cuda_device = device->number;
    } else {
        gpu->opencl_platform = offer->platform_number;
        gpu->opencl_device = device->position;
    }
    if (*device->uuid)
        gpu->uuid = device->uuid;
}

/* Windows has no CUDA under Wine, and a user who chooses an OpenCL driver wants it to be used. */
static Offers ask_for_devices(Arena *arena, Task *task, const TaskRequest *request)
{
    if (request->opencl || request->cpu_as_gpu || task->platform != &linux_platform)
        task->version.usage.plan_class = WITHOUT_CUDA;
    Words apis = request->opencl || request->cpu_as_gpu ? WORDS(arena, API_OPENCL)
                                                        : WORDS(arena, API_CUDA, API_OPENCL);
    return offered_devices(arena, survey_drivers(arena, apis, chosen_drivers(request->opencl),
                                                 &(DriverUser){.variables = request->environment}));
}

/* The probe lists a platform's first processor under every device number that is asked for. */
static void name_processor_as_gpu(Arena *arena, Task *task, Offers offers)
{
    CoreGpu gpu = guessed_gpu(task);
    for (size_t i = offers.count; i > 0; i--)
        if (!offers.items[i - 1].device->is_gpu)
            gpu.opencl_platform = offers.items[i - 1].platform_number;
    name_gpu(arena, task, &gpu);
}

/* The core is still run, since its own words on the missing GPU may be what the user is after. */
static bool do_without_gpu(Arena *arena, Task *task, const TaskRequest *request, Offers offers,
                           Error *error)
{
    Usage *usage = &task->version.usage;
    FOR_EACH (offer, offers)
        if (offer->device->is_gpu)
            return FAIL(error, CAUSE_CANNOT_START,
                        "unit %s is for a GPU of type %s, and no driver offers one here; "
                        "`boinc-replay doctor` says why, and --gpu-type '%s' runs it on the %s",
                        task->name, usage->gpu_type, offer->device->type, offer->device->name);
    bool keeps_words = strstr(usage->cmdline, "-gpu") && !request->devices.count &&
                       !request->has_opencl_index && !request->gpu_type && !request->opencl;
    CoreGpu guess = guessed_gpu(task);
    if (!keeps_words)
        name_gpu(arena, task, &guess);
    words_format(arena, &task->warnings, "no driver offers a GPU here, so the core is given %s: %s",
                 keeps_words ? "the numbers that it last had, unchecked"
                             : "numbers that are a guess",
                 usage->cmdline);
    return true;
}

static const CoreGpu *gpu_numbered(const UnitGpus *gpus, long number)
{
    return number >= 0 && (size_t)number < gpus->offered.count ? &gpus->offered.items[number]
                                                               : NULL;
}

/* The client knows a card by its PCI address. A saved unit has only the card's UUID. */
static const CoreGpu *own_gpu(Arena *arena, Task *task, const UnitGpus *gpus, Words earlier)
{
    const char *uuid = core_option(earlier, "-gpu-uuid");
    const char *known_as = *gpus->assigned ? gpus->assigned : uuid;
    FOR_EACH (gpu, gpus->offered)
        if (*known_as && strcasecmp(*gpus->assigned ? gpu->pci : gpu->uuid, known_as) == 0)
            return gpu;
    const CoreGpu *other = gpu_numbered(gpus, task->devices.items[0]);
    other = other ? other : gpus->offered.items;
    if (*known_as || other->number != task->devices.items[0])
        words_format(
            arena, &task->warnings,
            "no driver offers the unit's own GPU%s here, so it runs on device %ld, the %s; "
            "--device chooses another",
            *known_as ? text_format(arena, " (%s)", known_as) : "", other->number, other->name);
    return other;
}

/* We do not ask HIP, so its number is taken over only while nothing else has changed. */
static void compare_with_earlier(Arena *arena, Task *task, CoreGpu *gpu, Words earlier)
{
    const char *uuid = core_option(earlier, "-gpu-uuid");
    long cuda = number_option(earlier, "-cuda-device");
    if (!*core_option(earlier, "-gpu-vendor"))
        return;
    if ((!*uuid || text_equal(uuid, gpu->uuid)) && (cuda < 0 || cuda == gpu->cuda_device) &&
        number_option(earlier, "-opencl-platform") == gpu->opencl_platform &&
        number_option(earlier, "-opencl-device") == gpu->opencl_device)
        gpu->hip_device = number_option(earlier, "-hip-device");
    else if (*task->data_directory)
        words_format(arena, &task->warnings,
                     "the client's log has other numbers for the GPU than the drivers give now, so "
                     "they were not used: %s",
                     words_join(arena, earlier, " "));
}

static bool name_offered_gpu(Arena *arena, Task *task, const TaskRequest *request,
                             const UnitGpus *gpus, Error *error)
{
    Words earlier = split_arguments(arena, task->version.usage.cmdline);
    bool is_chosen = request->devices.count;
    const CoreGpu *found = is_chosen ? gpu_numbered(gpus, task->devices.items[0])
                                     : own_gpu(arena, task, gpus, earlier);
    if (!found)
        return FAIL(error, CAUSE_USAGE,
                    "--device %ld: the drivers offer %zu %s GPU%s, counted from 0",
                    task->devices.items[0], gpus->offered.count, task->version.usage.gpu_type,
                    plural(gpus->offered.count));
    CoreGpu gpu = *found;
    if (!is_chosen && !request->opencl)
        compare_with_earlier(arena, task, &gpu, earlier);
    if (request->has_opencl_index)
        gpu.opencl_device = request->opencl_index;
    if (gpu.opencl_device < 0 && !may_use_cuda(task))
        return FAIL(error, CAUSE_CANNOT_START,
                    "unit %s is to use OpenCL, and no OpenCL driver offers the %s; `boinc-replay "
                    "doctor` says why",
                    task->name, gpu.name);
    if (gpu.cuda_device < 0 && may_use_cuda(task) && text_equal(gpu.type, GPU_TYPE_NVIDIA))
        words_format(arena, &task->warnings,
                     "CUDA does not offer the %s, so the core is told to use OpenCL; `boinc-replay "
                     "doctor` says why",
                     gpu.name);
    name_gpu(arena, task, &gpu);
    return true;
}

bool unit_name_hardware(Arena *arena, Task *task, const TaskRequest *request, Error *error)
{
    Usage *usage = &task->version.usage;
    if (request->only_saves && !request->devices.count && !request->gpu_type)
        return true;
    if (!task_uses_gpu(task)) {
        name_processors(arena, task);
        return true;
    }
    usage->avg_ncpus = fmax(usage->avg_ncpus, 1);
    if (task->devices.count > 1)
        return FAIL(error, CAUSE_USAGE, "a Folding@home core takes one GPU, not %zu",
                    task->devices.count);
    if (user_names_gpu(arena, task)) {
        usage->cmdline = "";
        return !request->devices.count ||
               FAIL(error, CAUSE_USAGE,
                    "--device does not go with a command line that names a GPU");
    }
    if (request->opencl && request->opencl->drivers.count > 1)
        return FAIL(error, CAUSE_USAGE,
                    DRIVER_OPTION " %s holds several drivers, and a core is told its platform by "
                                  "number; name one of them",
                    request->opencl->given);
    UnitGpus *gpus = arena_alloc(arena, sizeof *gpus);
    gpus->assigned = task->unit_gpus ? task->unit_gpus->assigned : "";
    task->unit_gpus = gpus;
    Offers offers = ask_for_devices(arena, task, request);
    if (request->cpu_as_gpu) {
        name_processor_as_gpu(arena, task, offers);
        return true;
    }
    FOR_EACH (offer, offers)
        if (!request->gpu_type && *gpus->assigned &&
            strcasecmp(offer->device->pci, gpus->assigned) == 0)
            usage->gpu_type = offer->device->type;
    FOR_EACH (offer, offers)
        if (offer->device->is_gpu && text_equal(offer->device->type, usage->gpu_type))
            add_offer(arena, gpus, offer);
    return gpus->offered.count ? name_offered_gpu(arena, task, request, gpus, error)
                               : do_without_gpu(arena, task, request, offers, error);
}

void unit_follow_device(Arena *arena, Task *task)
{
    if (!task->unit_gpus || !*task->version.usage.cmdline)
        return;
    const CoreGpu *offered = gpu_numbered(task->unit_gpus, task->devices.items[0]);
    CoreGpu guess = guessed_gpu(task);
    long platform =
        number_option(split_arguments(arena, task->version.usage.cmdline), "-opencl-platform");
    guess.opencl_platform = platform < 0 ? 0 : platform;
    name_gpu(arena, task, offered ? offered : &guess);
}
