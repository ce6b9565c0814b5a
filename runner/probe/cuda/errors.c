#include "probe/cuda/errors.h"

#include <fnmatch.h>
#include <stdio.h>

enum { OUT_OF_MEMORY = 2, NOT_INITIALISED = 3, INVALID_CONFIGURATION = 9, FIRST_NEW_NUMBER = 100 };

static const char *name_by_driver(int status)
{
    static int (*_Atomic get_name)(int status, const char **name);
    if (!get_name) {
        int (*found)(int status, const char **name);
        *(void **)&found = driver_function("cuGetErrorName");
        get_name = found;
    }
    const char *name = NULL;
    return get_name && get_name(status, &name) == 0 ? name : NULL;
}

/* The runtime has used the driver's numbers only since CUDA 10.1, and does not tell its version. An
 * older one has other meanings for nearly all numbers below 100. So such a number is named only
 * after the driver's call that failed inside the runtime's, if there was one. */
static const char *name_of(const ThreadTimes *thread, Call function, int status)
{
    bool is_drivers_number = !function.wraps_others || status >= FIRST_NEW_NUMBER ||
                             status == OUT_OF_MEMORY || status == NOT_INITIALISED;
    if (is_drivers_number)
        return name_by_driver(status);
    return thread && thread->inner_status ? name_by_driver(thread->inner_status) : NULL;
}

static void describe_launch(FailureRecord *failure, const CuptiCall *call)
{
    const LaunchArguments *launch = call->arguments;
    const uint32_t *grid = launch->grid, *block = launch->block;
    failure->is_empty_launch = !grid[0] || !grid[1] || !grid[2];
    if (failure->is_empty_launch)
        snprintf(failure->note, sizeof failure->note,
                 "the app asked for an empty grid, of %u x %u x %u blocks", grid[0], grid[1],
                 grid[2]);
    else
        snprintf(failure->note, sizeof failure->note,
                 "the app asked for %u x %u x %u blocks of %u x %u x %u threads", grid[0], grid[1],
                 grid[2], block[0], block[1], block[2]);
}

void report_error(const ThreadTimes *thread, Call function, const CuptiCall *call, CounterId kernel)
{
    int status = *call->status;
    const char *name = name_of(thread, function, status);
    char text[128];
    if (name)
        snprintf(text, sizeof text, "%s (%d)", name, status);
    else
        snprintf(text, sizeof text, "error %d", status);
    /* A kernel's fault is reported by the next wait or copy. */
    bool may_be_fault = function.kind == CALL_WAIT || (function.kind == CALL_COPY && status >= 700);
    FailureRecord *failure =
        record_failure((FailedCall){function.name, text, kernel, .follows_kernel = may_be_fault});
    if (failure && call->arguments &&
        fnmatch("cu?(da)LaunchKernel?(_ptsz)", call->function, FNM_EXTMATCH) == 0)
        describe_launch(failure, call);
    else if (failure && function.wraps_others && status == INVALID_CONFIGURATION)
        snprintf(failure->note, sizeof failure->note,
                 "a launch asked for a number of blocks or threads that is not allowed");
}
