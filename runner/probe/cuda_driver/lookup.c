/* CUDA's runtime gets its functions from cuGetProcAddress, which gives the driver's exported ones.
 */
#include "probe/cuda_driver/record/handlers.h"
#include "probe/cuda_driver/record/session.h"

#include <fnmatch.h>
#include <pthread.h>
#include <string.h>

#define NEWER_FUNCTION "a function that is newer than boinc-replay"

/* `base` has no suffix such as _v2 or _ptsz. */
static bool is_version_of(const DriverFunction *function, const char *base)
{
    size_t length = strlen(base);
    return strncmp(function->name, base, length) == 0 &&
           (!function->name[length] || function->name[length] == '_');
}

/* A driver may give two functions with the same code one address. */
static const DriverFunction *function_at(AnyFunction *address, const char *base)
{
    const DriverFunction *found = NULL;
    for (size_t i = 0; i < driver_function_count; i++) {
        const DriverFunction *function = &driver_functions[i];
        if (function->real != address && function->forwarder != address)
            continue;
        if (is_version_of(function, base))
            return function;
        found = found ? found : function;
    }
    return found;
}

static bool seems_harmless(const char *base)
{
    bool is_listed = false;
    for (size_t i = 0; i < driver_function_count; i++) {
        if (!is_version_of(&driver_functions[i], base))
            continue;
        if (driver_functions[i].handler)
            return false;
        is_listed = true;
    }
    return is_listed || fnmatch("cu@(DeviceGet*|Occupancy*|*Get*@(Attribute|Attributes|Count|Flags|"
                                "Id|Info|Name|Params|Properties|Type|Version))",
                                base, FNM_EXTMATCH) == 0;
}

static const DriverFunction *unlisted_function(AnyFunction *address, const char *base)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    DriverFunction *function = spare_function(address);
    if (function && !function->real && (function->name = strdup(base))) {
        function->handler = name_unrecorded;
        function->feature = NEWER_FUNCTION;
        function->real = address;
    }
    pthread_mutex_unlock(&lock);
    return function && function->real ? function : NULL;
}

CUresult look_up_function(DriverCall *call)
{
    const char *base = call->words[0].pointer;
    AnyFunction **address = call->words[1].pointer;
    CUresult status = call_driver(call);
    if (status || !base || !address || !*address)
        return status;
    const DriverFunction *function = function_at(*address, base);
    if (!function && !seems_harmless(base) && !(function = unlisted_function(*address, base))) {
        SCOPED_LOCK(is_locked);
        if (is_locked)
            note_unsupported("a driver with too many functions that are newer than boinc-replay");
    }
    if (function && function->handler)
        *address = function->forwarder;
    return status;
}
