#include "cuda_image/identity.h"
#include "probe/cuda_driver/record/memory.h"
#include "probe/cuda_driver/record/modules.h"
#include "probe/cuda_driver/record/waits.h"
#include "probe/cuda_entry.h"

#include <string.h>

Context *contexts;

void change_setting(Settings *settings, const DriverCall *call, int index, uint64_t value)
{
    if (index != SETTING_CACHE_CONFIG && (index < 0 || index >= CACHE_PLACE)) {
        note_lacking(call, "a setting that is newer than boinc-replay");
        return;
    }
    int place = index == SETTING_CACHE_CONFIG ? CACHE_PLACE : index;
    uint32_t bit = 1U << place;
    if (!(settings->given & bit) || settings->values[place] != value)
        settings->unsent |= bit;
    settings->given |= bit;
    settings->values[place] = value;
}

void send_settings(Settings *settings, ObjectId object)
{
    for (; settings->unsent; settings->unsent &= settings->unsent - 1) {
        uint32_t place = (uint32_t)__builtin_ctz(settings->unsent);
        send_entry(
            &(Outgoing){.fields = {ENTRY_SETTING, object,
                                   .index = place == CACHE_PLACE ? SETTING_CACHE_CONFIG : place,
                                   .size = settings->values[place]}});
    }
}

bool has_driver_ended(void)
{
    CUcontext handle;
    return cuda.cuCtxGetCurrent(&handle) == CUDA_ERROR_DEINITIALIZED;
}

static Context *find_context(CUcontext handle)
{
    Context *context = contexts;
    while (context && context->handle != handle)
        context = context->next;
    return context;
}

Context *known_context(CUcontext handle)
{
    Context *context = find_context(handle);
    return context && !context->is_broken ? context : NULL;
}

static void add_current_context(CUcontext handle)
{
    Context context = {.next = contexts, .handle = handle};
    int major = 0, minor = 0;
    if (cuda.cuCtxGetDevice(&context.device))
        return;
    cuda.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, context.device);
    cuda.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, context.device);
    context.capability = (unsigned)(10 * major + minor);
    Context *added = copy_of(&context, sizeof context);
    contexts = added ? added : contexts;
    note_process();
}

/* The runtime gets a primary context in ways that we do not see, so each is taken as it comes. */
Context *calling_context(void)
{
    CUcontext handle = NULL;
    if (cuda.cuCtxGetCurrent(&handle) || !handle)
        return NULL;
    if (!find_context(handle))
        add_current_context(handle);
    return known_context(handle);
}

ObjectId context_id(Context *context)
{
    static CUdevice used_device = -1;
    if (context->id)
        return context->id;
    if (used_device >= 0 && used_device != context->device)
        note_unsupported(SECOND_DEVICE);
    used_device = context->device;
    CudaIdentity identity = cuda_identity(driver_library, &cuda, context->device);
    context->id = send_new_object(
        (Outgoing){.fields = {ENTRY_CONTEXT, .index = identity.capability}, .text = identity.text});
    send_settings(&context->settings, context->id);
    return context->id;
}

OwnWork own_work_begin(const Context *context)
{
    OwnWork work = {.mode = CU_STREAM_CAPTURE_MODE_RELAXED};
    CUcontext current = NULL;
    cuda.cuCtxGetCurrent(&current);
    work.is_pushed = current != context->handle && !cuda.cuCtxPushCurrent_v2(context->handle);
    work.is_relaxed = open_captures && cuda.cuThreadExchangeStreamCaptureMode &&
                      !cuda.cuThreadExchangeStreamCaptureMode(&work.mode);
    own_wait_begins();
    return work;
}

void own_work_end(OwnWork *work)
{
    own_wait_ends();
    if (work->is_relaxed)
        cuda.cuThreadExchangeStreamCaptureMode(&work->mode);
    if (work->is_pushed)
        cuda.cuCtxPopCurrent_v2(&(CUcontext){NULL});
}

/* The driver frees all that the context has. This touches neither it nor its pinned memory. */
static void drop_context(Context *context)
{
    if (!context)
        return;
    if (!context->is_broken)
        send_context_wait(context);
    drop_programs_of(context);
    drop_handles_of(context);
    drop_buffers_of(context);
    drop_pinned_of(context);
    drop_streams_of(context);
    forget_staging_of(context);
    send_release(&context->id);
    Context **place = &contexts;
    while (*place != context)
        place = &(*place)->next;
    *place = context->next;
    free(context);
}

AFTER_SUCCESS(create_context)
{
    CUcontext handle = RESULT_OF(call, CUcontext);
    drop_context(find_context(handle));
    Context *context = calling_context();
    if (context && context->handle == handle)
        context->is_created = true;
}

static void note_destroyed(const DriverCall *call)
{
    Context *context = find_context(call->words[0].pointer);
    if (context && context->is_created)
        drop_context(context);
}

CUresult destroy_context(DriverCall *call)
{
    announce_destruction(NULL);
    return before_call(call, note_destroyed);
}

static bool is_still_active(const DriverCall *call)
{
    unsigned flags;
    int is_active = 0;
    return strstr(call->function->name, "Release") &&
           !cuda.cuDevicePrimaryCtxGetState(call->words[0].integer, &flags, &is_active) &&
           is_active;
}

static void note_primary_ended(const DriverCall *call)
{
    if (is_still_active(call))
        return;
    for (Context *context = contexts, *next; context; context = next) {
        next = context->next;
        if (!context->is_created && context->device == call->words[0].integer)
            drop_context(context);
    }
}

CUresult end_primary_context(DriverCall *call)
{
    announce_destruction(NULL);
    return after_success(call, note_primary_ended);
}

static void set_context(const DriverCall *call, int index, uint64_t value)
{
    Context *context = calling_context();
    if (!context)
        return;
    change_setting(&context->settings, call, index, value);
    if (context->id)
        send_settings(&context->settings, context->id);
}

AFTER_SUCCESS(set_limit)
{
    set_context(call, call->words[0].integer, call->words[1].number);
}

AFTER_SUCCESS(set_context_cache)
{
    set_context(call, SETTING_CACHE_CONFIG, call->words[0].count);
}
