#include "probe/opencl/record/session.h"

#include "probe/opencl/record/commands.h"
#include "probe/opencl/record/pending.h"

#include <errno.h>
#include <pthread.h>

cl_icd_dispatch onward, direct;

static pthread_key_t callback_key;

void set_in_callback(bool is_inside)
{
    pthread_setspecific(callback_key, is_inside ? &callback_key : NULL);
}

bool is_in_callback(void)
{
    return pthread_getspecific(callback_key);
}

static void forget_all(void)
{
    forget_objects();
    forget_saved_programs();
    forget_pending();
    forget_commands();
}

bool install_recording(cl_icd_dispatch *table, const cl_icd_dispatch *real)
{
    int saved_errno = errno;
    bool is_wanted = sender_attach() && pthread_key_create(&callback_key, NULL) == 0;
    errno = saved_errno;
    if (!is_wanted)
        return false;
    session_start((SessionRules){.api = "OpenCL", .forget_in_child = forget_all});
    onward = *table;
    direct = *real;
    record_unsupported(table);
    record_references(table);
    record_contexts(table);
    record_programs(table);
    record_builds(table);
    record_kernels(table);
    record_buffers(table);
    record_launches(table);
    record_transfers(table);
    record_rectangles(table);
    record_waits(table);
    return true;
}
