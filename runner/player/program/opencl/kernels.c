/* Makes kernels, sets their arguments, and tells what those are. */
#include "player/program/opencl/opencl.h"

#include "values/kernel_definitions.h"
#include "values/source_traits.h"

#include <string.h>

/* A kernel's first launches each get an event, until it is known how long they take. */
enum { WATCHED_LAUNCHES = 4, NAME_BYTES = 512 };

cl_int make_kernel(BackEnd *cl, const Entry *entry)
{
    Object *program;
    cl_int status = object_get(cl, entry->fields.parent, ENTRY_SOURCE, &program);
    if (status || (status = realise_program(cl, program)))
        return status;
    /* Some drivers compile a kernel only now. */
    play_enter_phase(cl->play, PHASE_BUILDING);
    cl_kernel kernel = CALL(cl, clCreateKernel, program->handle, entry->text, &status);
    if (!status)
        object_add(cl, entry->fields.object, ENTRY_KERNEL, program->context, kernel);
    return status;
}

cl_int set_argument(BackEnd *cl, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    Object *kernel, *buffer = NULL;
    cl_int status = object_get(cl, fields->object, ENTRY_KERNEL, &kernel);
    if (status)
        return status;
    if (fields->flags & FLAG_BUFFER) {
        if (fields->other && (status = buffer_get(cl, fields->other, &buffer)))
            return status;
        cl_mem memory = buffer ? buffer->handle : NULL;
        return CALL(cl, clSetKernelArg, kernel->handle, fields->index, sizeof(cl_mem), &memory);
    }
    if (fields->flags & FLAG_LOCAL) {
        kernel->fits_local_memory = false;
        return CALL(cl, clSetKernelArg, kernel->handle, fields->index, fields->size, NULL);
    }
    AUTO_FREE void *value = NULL;
    return play_unpack(cl->play, entry->data, &value)
               ? CALL(cl, clSetKernelArg, kernel->handle, fields->index, entry->data.size, value)
               : STOPPED;
}

/* This is checked beforehand, since some drivers abort instead of refusing the launch. */
static cl_int check_local_memory(BackEnd *cl, Object *kernel, const KernelState *state)
{
    const Device *device = &kernel->context->device;
    cl_ulong needed = 0, in_arguments = 0;
    cl->api.clGetKernelWorkGroupInfo(kernel->handle, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                     sizeof needed, &needed, NULL);
    FOR_EACH (argument, state->arguments)
        in_arguments += argument->kind == ARGUMENT_LOCAL ? argument->local_size : 0;
    needed = needed > in_arguments ? needed : in_arguments;
    kernel->fits_local_memory = needed <= device->local_memory_bytes;
    cl->exceeds_limit = !kernel->fits_local_memory;
    return kernel->fits_local_memory
               ? CL_SUCCESS
               : STOP(cl, PLAY_CANNOT, "kernel %s needs %s bytes of local memory, and %s has %s",
                      state->name, count_text(cl->play->arena, needed), device->name,
                      count_text(cl->play->arena, device->local_memory_bytes));
}

cl_int prepare_launch(BackEnd *cl, const Entry *entry, Object **kernel, bool *may_be_slow)
{
    const KernelState *state = state_kernel(cl->play->state, entry->fields.object);
    cl_int status = object_get(cl, state ? state->id : 0, ENTRY_KERNEL, kernel);
    if (status || !state)
        return STOPPED;
    FOR_EACH (argument, state->arguments) {
        if (argument->kind != ARGUMENT_BUFFER || !argument->buffer)
            continue;
        Object *buffer = object_find(cl, argument->buffer, ENTRY_BUFFER);
        if (!buffer)
            return STOP(cl, PLAY_CANNOT,
                        "the app launched kernel %s with a buffer that it had "
                        "released",
                        state->name);
        buffer->is_touched = true;
    }
    uint64_t items = 1;
    for (size_t i = 0; i < entry->fields.range.dimensions && i < 3; i++)
        items *= entry->fields.range.global[i];
    if (items / 2 > (*kernel)->most_items) {
        (*kernel)->most_items = items;
        (*kernel)->launches = 0;
    }
    *may_be_slow = (*kernel)->launches < WATCHED_LAUNCHES;
    (*kernel)->launches += *may_be_slow;
    return entry->status || (*kernel)->fits_local_memory ||
                   (*kernel)->context->device.is_recorded_one
               ? CL_SUCCESS
               : check_local_memory(cl, *kernel, state);
}

bool exceeds_group_limits(BackEnd *cl, Object *kernel, const WorkRange *range)
{
    const Device *device = &kernel->context->device;
    if (!kernel->most_group_items &&
        cl->api.clGetKernelWorkGroupInfo(kernel->handle, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                         sizeof(size_t), &kernel->most_group_items, NULL))
        kernel->most_group_items = SIZE_MAX;
    uint64_t items = 1;
    for (size_t i = 0; i < range->dimensions && i < 3; i++) {
        if (range->local[i] > device->most_group_sizes[i])
            return true;
        items *= range->local[i];
    }
    return items > kernel->most_group_items;
}

bool has_unequal_groups(const WorkRange *range)
{
    for (size_t i = 0; i < range->dimensions && i < 3; i++)
        if (range->local[i] && range->global[i] % range->local[i])
            return true;
    return false;
}

static bool ignores_group_shape(BackEnd *cl, const Object *kernel, const KernelState *state)
{
    SCOPED_ARENA(scratch);
    const ProgramState *built = program_behind(state->program);
    size_t required[3] = {0};
    cl->api.clGetKernelWorkGroupInfo(kernel->handle, kernel->context->device.id,
                                     CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required,
                                     NULL);
    return !required[0] &&
           !(traits_of_source(program_all_source(&scratch, built), built->options, state->name) &
             (TRAIT_GROUP_SHAPE | TRAIT_SUB_GROUPS | TRAIT_ASSEMBLY | TRAIT_VOLATILE));
}

bool leaves_groups_to_driver(BackEnd *cl, Object *kernel, const Entry *entry)
{
    const WorkRange *range = &entry->fields.range;
    if (entry->status || !kernel->context->device.is_other_model ||
        !(exceeds_group_limits(cl, kernel, range) || has_unequal_groups(range)))
        return false;
    if (kernel->ignores_group_shape == UNKNOWN) {
        const KernelState *state = state_kernel(cl->play->state, kernel->id);
        kernel->ignores_group_shape = ignores_group_shape(cl, kernel, state) ? YES : NO;
        if (kernel->ignores_group_shape == YES)
            play_remark(
                cl->play,
                "the work-groups of kernel %s do not fit this device, and its code does not "
                "depend on them, so the driver chose their size",
                state->name);
    }
    return kernel->ignores_group_shape == YES;
}

static const char *describe_arguments(BackEnd *cl, Arena *arena, cl_kernel kernel)
{
    cl_uint count = 0;
    Buffer lines = {0};
    cl->api.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint i = 0; i < count; i++) {
        char type[NAME_BYTES] = "", name[NAME_BYTES] = "";
        if (cl->api.clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, NAME_BYTES - 1, type,
                                       NULL) ||
            cl->api.clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, NAME_BYTES - 1, name, NULL) ||
            !*type)
            return NULL;
        /* PoCL puts this before a name that is also a built-in function's. */
        buffer_format(arena, &lines, "%s\t%s\n", type,
                      name + (starts_with(name, "_cl_") ? strlen("_cl_") : 0));
    }
    return buffer_text(&lines);
}

/* The arguments need no code, which is what takes a compiler long. */
static bool builds_with_empty_kernels(BackEnd *cl, const Object *context, const ProgramState *state,
                                      const char *option, cl_program *program)
{
    SCOPED_ARENA(scratch);
    ProgramState emptied = *program_behind(state);
    emptied.source = emptied.source ? source_with_empty_kernels(&scratch, emptied.source) : NULL;
    return emptied.source && !rebuild_program(cl, context, &emptied, option, program);
}

/* The option that makes a driver tell could change the code, so it goes to a copy of the program.
 * Whatever comes of that build is no failure of the play. */
static cl_program described_copy(BackEnd *cl, const Object *context, const ProgramState *state)
{
    static const char option[] = "-cl-kernel-arg-info";
    FOR_EACH (copy, cl->described_copies)
        if (copy->state == state)
            return copy->program;
    cl_program program = NULL;
    if (!builds_with_empty_kernels(cl, context, state, option, &program) &&
        rebuild_program(cl, context, state, option, &program))
        program = NULL;
    cl->play->stop = (PlayStop){0};
    *LIST_ADD(cl->play->arena, &cl->described_copies) = (DescribedCopy){state, program};
    return program;
}

const char *argument_lines(Play *play, Arena *arena, const KernelState *state)
{
    BackEnd *cl = play->back_end;
    const Object *kernel = object_find(cl, state->id, ENTRY_KERNEL);
    const Object *context =
        kernel ? kernel->context : object_find(cl, cl->last_context, ENTRY_CONTEXT);
    if (!context || context->device.is_before_1_2)
        return "";
    const char *lines = kernel ? describe_arguments(cl, arena, kernel->handle) : NULL;
    cl_program program = lines ? NULL : described_copy(cl, context, state->program);
    cl_kernel copy = program ? cl->api.clCreateKernel(program, state->name, NULL) : NULL;
    if (copy) {
        lines = describe_arguments(cl, arena, copy);
        cl->api.clReleaseKernel(copy);
    }
    return lines ? lines : "";
}
