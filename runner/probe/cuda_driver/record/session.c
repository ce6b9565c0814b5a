#include "probe/cuda_driver/record/modules.h"
#include "probe/cuda_driver/record/waits.h"

#include <stdio.h>
#include <string.h>

/* A process that is forked after CUDA's first use cannot use CUDA. */
static void stop_in_child(void)
{
    is_following &= !contexts && !modules;
}

/* Every driver since CUDA 4.0 has the functions that the probe cannot do without. */
bool recording_attach(void)
{
    session_start((SessionRules){"CUDA", stop_in_child, .outlasts_recording = is_forcing});
    return cuda.cuCtxGetCurrent && cuda.cuCtxPushCurrent_v2 && sender_attach();
}

CUresult call_with_work(const DriverCall *call, Work *work)
{
    if (!is_forcing)
        return call_driver(call);
    forcing_before(work);
    return forcing_after(work, call_driver(call));
}

void announce_destruction(CUstream stream)
{
    if (is_forcing)
        forcing_before(&(Work){WORK_DESTRUCTION, .stream = stream});
}

CUresult after_success(const DriverCall *call, void (*note)(const DriverCall *call))
{
    CUresult status = call_driver(call);
    if (status == CUDA_ERROR_DEINITIALIZED)
        return status;
    SCOPED_LOCK(is_locked);
    if (is_locked && status)
        note_failure(call, status);
    else if (is_locked)
        note(call);
    return status;
}

/* At exit, the lock's holder may be a thread that BOINC has suspended. */
CUresult before_call(const DriverCall *call, void (*note)(const DriverCall *call))
{
    if (!has_driver_ended()) {
        SCOPED_LOCK(is_locked);
        if (is_locked)
            note(call);
    }
    return call_driver(call);
}

/* A sticky error comes from earlier work, so a play has to wait for that work to meet it. An app
 * may ask for names that its module lacks, and that is no failure. */
void note_failure(const DriverCall *call, CUresult status)
{
    const char *name = call->function->name;
    if (cuda_error_is_sticky(status))
        note_sticky_error(status);
    else if (status != CUDA_ERROR_DEINITIALIZED && !strstr(name, "Get"))
        note_status(0, status, name);
}

void note_lacking(const DriverCall *call, const char *feature)
{
    if (!feature) {
        note_status(0, CUDA_SUCCESS, call->function->name);
        return;
    }
    char text[256];
    snprintf(text, sizeof text, "%s (%s)", feature, call->function->name);
    note_unsupported(text);
}

/* A profiler sets itself up within such a call, and what it does there is not the app's. */
CUresult start_driver(DriverCall *call)
{
    return call_driver(call);
}

void name_feature(const DriverCall *call, const char *feature)
{
    static const char *named[32];
    FOR_EACH_ROW (place, named) {
        if (*place && strcmp(*place, feature) == 0)
            return;
        if (!*place) {
            *place = feature;
            break;
        }
    }
    if (call)
        note_lacking(call, feature);
    else
        note_unsupported(feature);
}

AFTER_SUCCESS(name_unrecorded)
{
    name_feature(call, call->function->feature);
}

static void *checked(void *memory)
{
    if (!memory)
        note_unsupported("an object for which the probe had no memory");
    return memory;
}

void *new_memory(size_t size)
{
    return checked(calloc(1, size ? size : 1));
}

void *copy_of(const void *bytes, size_t size)
{
    void *copy = checked(malloc(size ? size : 1));
    return copy ? memcpy(copy, bytes, size) : NULL;
}

bool make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    char *array;
    memcpy(&array, items, sizeof array);
    if (count == *capacity) {
        size_t larger = count ? 2 * count : 4;
        if (!(array = checked(reallocarray(array, larger, item_size))))
            return false;
        memcpy(items, &array, sizeof array);
        *capacity = larger;
    }
    memset(array + count * item_size, 0, item_size);
    return true;
}

ObjectId send_new_object(Outgoing entry)
{
    entry.is_new_object = true;
    return send_entry(&entry) ? entry.fields.object : 0;
}

void send_release(ObjectId *id)
{
    if (*id)
        send_entry(&(Outgoing){.fields = {ENTRY_RELEASE, .object = *id}});
    *id = 0;
}
