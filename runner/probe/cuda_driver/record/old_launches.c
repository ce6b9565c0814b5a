/* Records the launches of CUDA 3, whose block and values are set in the function beforehand. */
#include "probe/cuda_driver/record/commands.h"
#include "probe/cuda_driver/record/modules.h"

#include <string.h>

enum { USUAL_VALUE_BYTES = 256, MOST_VALUE_BYTES = 32 << 10 };

static OldLaunch *old_launch_of(const DriverCall *call)
{
    Kernel *kernel = kernel_of(call->words[0].pointer);
    return kernel ? &kernel->old : NULL;
}

AFTER_SUCCESS(set_block_shape)
{
    OldLaunch *old = old_launch_of(call);
    for (size_t i = 0; old && i < 3; i++)
        old->block[i] = call->words[1 + i].count;
}

AFTER_SUCCESS(set_shared_size)
{
    OldLaunch *old = old_launch_of(call);
    if (old)
        old->shared_bytes = call->words[1].count;
}

static void set_value(const DriverCall *call, const void *value, size_t size)
{
    OldLaunch *old = old_launch_of(call);
    size_t offset = call->words[1].count, end = offset + size;
    if (!old || !size || end > MOST_VALUE_BYTES)
        return;
    if (end > old->size) {
        size_t larger = end > USUAL_VALUE_BYTES ? MOST_VALUE_BYTES : USUAL_VALUE_BYTES;
        char *values = new_memory(larger);
        if (!values)
            return;
        if (old->values)
            memcpy(values, old->values, old->size);
        free(old->values);
        old->values = values;
        old->size = larger;
    }
    memcpy(old->values + offset, value, size);
}

AFTER_SUCCESS(set_integer_parameter)
{
    set_value(call, &call->words[2].count, sizeof(unsigned));
}

AFTER_SUCCESS(set_float_parameter)
{
    set_value(call, &call->floats[0], sizeof(float));
}

AFTER_SUCCESS(set_parameter_bytes)
{
    set_value(call, call->words[2].pointer, call->words[3].count);
}

static void describe_old_launch(Command *command, void *subject)
{
    Launch *launch = subject;
    const OldLaunch *old = old_launch_of(command->call);
    if (old) {
        memcpy(launch->block, old->block, sizeof launch->block);
        launch->shared_bytes = old->shared_bytes;
        launch->packed = old->values;
        launch->packed_size = old->size;
    }
    describe_launch(command, launch);
}

static CUresult launch_old(DriverCall *call, unsigned width, unsigned height)
{
    Launch launch = {call->words[0].pointer, .grid = {width, height, 1}};
    return run_command(&(Command){call, .launches = true}, describe_old_launch, &launch);
}

CUresult launch_one_block(DriverCall *call)
{
    return launch_old(call, 1, 1);
}

CUresult launch_grid(DriverCall *call)
{
    return launch_old(call, call->words[1].count, call->words[2].count);
}
