/* Loads OpenCL, chooses the device, and makes contexts and queues. */
#include "player/program/opencl/opencl.h"

#include <dlfcn.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, MOST_DIMENSIONS = 16 };
/* These are the lines of a context's text. */
enum { PLATFORM, PLATFORM_VERSION, DEVICE, VENDOR, DRIVER_VERSION, IDENTITY_LINES };

typedef struct {
    const char *lines[IDENTITY_LINES];
} Identity;

/* The functions are looked up in the whole process, so that those of a preloaded tool come first.
 */
static cl_int load_functions(BackEnd *cl)
{
    if (cl->api.clFinish)
        return CL_SUCCESS;
    if (!dlopen(OPENCL_LOADER, RTLD_LAZY | RTLD_GLOBAL) && !dlsym(RTLD_DEFAULT, "clFinish"))
        return STOP(cl, PLAY_CANNOT, "cannot load " OPENCL_LOADER "; install ocl-icd-libopencl1");
#define FUNCTION_ROW(name) {#name, (void **)&cl->api.name},
    const struct {
        const char *name;
        void **address;
    } functions[] = {PLAYER_FUNCTIONS(FUNCTION_ROW)};
    FOR_EACH_ROW (function, functions)
        if (!(*function->address = dlsym(RTLD_DEFAULT, function->name)))
            return STOP(cl, PLAY_CANNOT, OPENCL_LOADER " lacks %s; install ocl-icd-libopencl1",
                        function->name);
    return CL_SUCCESS;
}

/* It asks the platform if `device` is NULL. */
static const char *info_text(BackEnd *cl, cl_platform_id platform, cl_device_id device,
                             cl_uint name)
{
    size_t size = 0;
    if (device ? cl->api.clGetDeviceInfo(device, name, 0, NULL, &size)
               : cl->api.clGetPlatformInfo(platform, name, 0, NULL, &size))
        return "";
    char *text = arena_alloc(cl->play->arena, size + 1);
    if (device)
        cl->api.clGetDeviceInfo(device, name, size, text, NULL);
    else
        cl->api.clGetPlatformInfo(platform, name, size, text, NULL);
    return text_trim(cl->play->arena, text);
}

static Identity identity_of(BackEnd *cl, cl_platform_id platform, cl_device_id device)
{
    return (Identity){{info_text(cl, platform, NULL, CL_PLATFORM_NAME),
                       info_text(cl, platform, NULL, CL_PLATFORM_VERSION),
                       info_text(cl, platform, device, CL_DEVICE_NAME),
                       info_text(cl, platform, device, CL_DEVICE_VENDOR),
                       info_text(cl, platform, device, CL_DRIVER_VERSION)}};
}

static Identity recorded_identity(Arena *arena, const char *text)
{
    Identity identity;
    FOR_EACH_ROW (line, identity.lines) {
        size_t length = strcspn(text, "\n");
        *line = text_trim(arena, text_slice(arena, text, length));
        text += length + (text[length] == '\n');
    }
    return identity;
}

static bool same_line(const Identity *a, const Identity *b, int line)
{
    return text_equal(a->lines[line], b->lines[line]);
}

static bool same_identity(const Identity *a, const Identity *b)
{
    bool same = true;
    for (int line = 0; line < IDENTITY_LINES; line++)
        same &= same_line(a, b, line);
    return same;
}

#define ASK(cl, device, name, value)                                                               \
    (cl)->api.clGetDeviceInfo(device, name, sizeof(value), &(value), NULL)

/* The recorded device comes first, then one of its name, then a GPU, then any. */
static int rank_of(BackEnd *cl, cl_device_id device, const Identity *found,
                   const Identity *recorded)
{
    cl_device_type type = 0;
    ASK(cl, device, CL_DEVICE_TYPE, type);
    return 1 + 8 * same_identity(found, recorded) + 4 * same_line(found, recorded, DEVICE) +
           2 * !!(type & CL_DEVICE_TYPE_GPU) + same_line(found, recorded, PLATFORM);
}

static void describe(BackEnd *cl, const Identity *recorded, Device *device)
{
    Identity found = identity_of(cl, device->platform_id, device->id);
    const char *version = info_text(cl, NULL, device->id, CL_DEVICE_VERSION);
    device->platform = found.lines[PLATFORM];
    device->name = found.lines[DEVICE];
    device->vendor = found.lines[VENDOR];
    device->extensions =
        text_format(cl->play->arena, " %s ", info_text(cl, NULL, device->id, CL_DEVICE_EXTENSIONS));
    device->is_recorded_one = same_identity(&found, recorded);
    device->is_recorded_platform = same_line(&found, recorded, PLATFORM);
    device->is_other_platform = *recorded->lines[PLATFORM] && !device->is_recorded_platform;
    device->is_other_model = device->is_other_platform ||
                             (*recorded->lines[DEVICE] && !same_line(&found, recorded, DEVICE));
    device->is_before_1_2 = matches_any("OpenCL 1.[01]*", version);
    cl_uint alignment_bits = 0;
    size_t sizes[MOST_DIMENSIONS] = {0};
    ASK(cl, device->id, CL_DEVICE_QUEUE_PROPERTIES, device->queue_properties);
    ASK(cl, device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->most_buffer_bytes);
    ASK(cl, device->id, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_bytes);
    ASK(cl, device->id, CL_DEVICE_LOCAL_MEM_SIZE, device->local_memory_bytes);
    ASK(cl, device->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits);
    ASK(cl, device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes);
    device->alignment = alignment_bits > 1024 ? alignment_bits / 8 : 128;
    memcpy(device->most_group_sizes, sizes, sizeof device->most_group_sizes);
}

static cl_int choose_device(BackEnd *cl, const Identity *recorded, Device *chosen)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (cl->api.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) || !platform_count)
        return STOP(cl, PLAY_CANNOT, "no OpenCL driver loads; `boinc-replay doctor` says why");
    int best = 0;
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS; i++) {
        cl_device_id devices[MOST_DEVICES];
        cl_uint count = 0;
        if (cl->api.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count))
            continue;
        for (cl_uint j = 0; j < count && j < MOST_DEVICES; j++) {
            Identity found = identity_of(cl, platforms[i], devices[j]);
            int rank = rank_of(cl, devices[j], &found, recorded);
            if (rank > best) {
                best = rank;
                *chosen = (Device){.platform_id = platforms[i], .id = devices[j]};
            }
        }
    }
    if (!best)
        return STOP(cl, PLAY_CANNOT,
                    "the OpenCL driver %s has no device; `boinc-replay doctor` may "
                    "say why",
                    info_text(cl, platforms[0], NULL, CL_PLATFORM_NAME));
    describe(cl, recorded, chosen);
    return CL_SUCCESS;
}

cl_int make_context(BackEnd *cl, const Entry *entry)
{
    Play *play = cl->play;
    play_enter_phase(play, PHASE_LOADING);
    Identity recorded = recorded_identity(play->arena, entry->text);
    Device device;
    cl_int status = load_functions(cl);
    if (status || (status = choose_device(cl, &recorded, &device)))
        return status;
    cl->last_context = entry->fields.object;
    cl->last_device = device;
    play->notify(play, NOTICE_DEVICE, device.is_recorded_one,
                 bytes_of_text(text_format(play->arena, "%s\n%s", device.platform, device.name)),
                 (Bytes){0});
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)device.platform_id, 0};
    cl_context context = CALL(cl, clCreateContext, properties, 1, &device.id, NULL, NULL, &status);
    if (status && !entry->status)
        return STOP(cl, PLAY_CANNOT, "%s cannot be used: clCreateContext failed with %s",
                    device.name, status_text(status).text);
    if (!status)
        object_add(cl, entry->fields.object, ENTRY_CONTEXT, NULL, context)->device = device;
    return status;
}

cl_int make_queue(BackEnd *cl, const Entry *entry)
{
    Object *context;
    cl_int status = object_get(cl, entry->fields.parent, ENTRY_CONTEXT, &context);
    if (status)
        return status;
    cl_command_queue_properties properties = entry->fields.flags;
    /* Commands in order are one of the ways in which a queue without order may run them. */
    if (!entry->status)
        properties &= context->device.queue_properties &
                      (CL_QUEUE_PROFILING_ENABLE |
                       (cl->play->keeps_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0));
    cl_command_queue queue =
        CALL(cl, clCreateCommandQueue, context->handle, context->device.id, properties, &status);
    if (!status)
        object_add(cl, entry->fields.object, ENTRY_QUEUE, context, queue)->is_out_of_order =
            properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return status;
}

cl_int need_version_1_2(BackEnd *cl, const Object *context, const char *function)
{
    return context->device.is_before_1_2
               ? STOP(cl, PLAY_CANNOT, "%s lacks OpenCL 1.2, which %s needs", context->device.name,
                      function)
               : CL_SUCCESS;
}
