/* Records kernels and their arguments. */
#include "probe/opencl/record/objects.h"

#include "probe/app_memory.h"

#include <stdlib.h>
#include <string.h>

/* Devices take a few kilobytes of arguments, so a larger value can only be refused. */
enum { LARGEST_VALUE = 64 << 10, LARGEST_TRUSTED_VALUE = 128, MOST_ARGUMENTS = 4096 };

static Object *define_kernel(Object *program, const char *name)
{
    Object *kernel = program && name ? object_new(OBJECT_KERNEL, program) : NULL;
    if (kernel)
        define(kernel, (Outgoing){.fields.type = ENTRY_KERNEL, .text = name}, (Parts){0});
    return kernel;
}

static Object *begin_kernel(cl_program program, const char *name)
{
    SCOPED_LOCK(is_locked);
    return is_locked ? define_kernel(object_of(program, OBJECT_PROGRAM), name) : NULL;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    NEEDS_STATUS(status);
    Object *kernel = begin_kernel(program, name);
    return creation_returned(kernel, onward.clCreateKernel(program, name, status), status,
                             "clCreateKernel");
}

static Object *adopt_kernel(Object *program, cl_kernel handle, const char *function)
{
    char name[1024] = "";
    direct.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
    Object *kernel = *name ? define_kernel(program, name) : NULL;
    object_made(kernel, handle, CL_SUCCESS, function);
    return kernel;
}

static cl_int create_kernels(cl_program program, cl_uint size, cl_kernel *kernels, cl_uint *count)
{
    cl_uint made = 0;
    count = count ? count : &made;
    cl_int status = onward.clCreateKernelsInProgram(program, size, kernels, count);
    SCOPED_LOCK(is_locked);
    for (cl_uint i = 0; is_locked && status == CL_SUCCESS && kernels && i < *count && i < size; i++)
        adopt_kernel(object_of(program, OBJECT_PROGRAM), kernels[i], "clCreateKernelsInProgram");
    return status;
}

static EntryNumber send_argument(const Object *kernel, cl_uint index, const Argument *argument)
{
    Outgoing entry = {.fields = {ENTRY_ARGUMENT, kernel->id, .index = index}};
    if (argument->holds == HOLDS_VALUE) {
        entry.data = argument->value;
        entry.data_size = argument->size;
    } else if (argument->holds == HOLDS_LOCAL) {
        entry.fields.flags = FLAG_LOCAL;
        entry.fields.size = argument->size;
    } else if (argument->holds == HOLDS_BUFFER && (!argument->buffer || argument->buffer->id)) {
        entry.fields.flags = FLAG_BUFFER;
        entry.fields.other = argument->buffer ? argument->buffer->id : 0;
    } else {
        return 0;
    }
    return session.is_in_window ? send_entry(&entry) : 0;
}

void send_arguments(Object *kernel)
{
    for (cl_uint i = 0; i < kernel->kernel.count; i++)
        send_argument(kernel, i, &kernel->kernel.arguments[i]);
}

static Argument *make_room_for(KernelPart *kernel, cl_uint index)
{
    if (index < kernel->count)
        return &kernel->arguments[index];
    Argument *larger =
        index < MOST_ARGUMENTS ? realloc(kernel->arguments, (index + 1) * sizeof *larger) : NULL;
    if (!larger)
        return NULL;
    memset(larger + kernel->count, 0, (index + 1 - kernel->count) * sizeof *larger);
    *kernel = (KernelPart){larger, index + 1};
    return &larger[index];
}

static bool store_argument(Object *kernel, cl_uint index, Argument argument)
{
    Argument *stored = make_room_for(&kernel->kernel, index);
    if (!stored)
        return false;
    void *value = stored->value;
    if (argument.holds == HOLDS_VALUE) {
        if (stored->holds != HOLDS_VALUE || stored->size != argument.size)
            value = realloc(value, argument.size + 1);
        if (!value)
            return false;
        memcpy(value, argument.value, argument.size);
    }
    Object *former = stored->buffer;
    *stored = argument;
    stored->value = value;
    object_hold(argument.buffer);
    object_let_go(former);
    return true;
}

void kernel_clear(Object *kernel)
{
    for (cl_uint i = 0; i < kernel->kernel.count; i++) {
        object_let_go(kernel->kernel.arguments[i].buffer);
        free(kernel->kernel.arguments[i].value);
    }
    free(kernel->kernel.arguments);
}

static cl_kernel clone_kernel(cl_kernel handle, cl_int *status)
{
    cl_kernel copy = onward.clCloneKernel(handle, status);
    SCOPED_LOCK(is_locked);
    if (!is_locked || !copy)
        return copy;
    Object *original = object_of(handle, OBJECT_KERNEL);
    Object *clone = adopt_kernel(original ? original->parent : NULL, copy, "clCloneKernel");
    if (!clone || !original)
        return copy;
    for (cl_uint i = 0; i < original->kernel.count; i++)
        if (!store_argument(clone, i, original->kernel.arguments[i]))
            note_status(0, CL_SUCCESS, "clCloneKernel");
    send_arguments(clone);
    return copy;
}

/* A null value of a pointer's size is a null buffer or that much local memory. Where the driver
 * does not tell which, it goes as the latter, for which a player makes the very same call. */
static Taking taking_of_null(const Object *kernel, cl_uint index)
{
    cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_LOCAL;
    if (kernel->parent->parent->context.is_at_least_1_2 && direct.clGetKernelArgInfo)
        direct.clGetKernelArgInfo(kernel->handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                  sizeof space, &space, NULL);
    return space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT
               ? TAKES_BUFFER
               : TAKES_LOCAL;
}

/* Few programs are built with their arguments' types. But every driver accepts a null value for a
 * buffer and refuses it for a number, and the app's own call then sets the argument again. */
static Taking taking_of_handle(const Object *kernel, cl_uint index)
{
    cl_int status = direct.clSetKernelArg(kernel->handle, index, sizeof(cl_mem), NULL);
    return status == CL_INVALID_ARG_VALUE ? TAKES_VALUE : TAKES_BUFFER;
}

/* Handles the values that have the size of a buffer's handle. */
static void tell_buffer_from_number(const Object *kernel, cl_uint index, Argument *argument)
{
    void *handle = NULL;
    if (argument->value)
        memcpy(&handle, argument->value, sizeof handle);
    else if (argument->takes != TAKES_BUFFER && argument->takes != TAKES_LOCAL)
        argument->takes = taking_of_null(kernel, index);
    if (argument->takes == TAKES_VALUE)
        return;
    Object *buffer = handle ? object_of(handle, OBJECT_BUFFER) : NULL;
    if (handle && argument->takes != TAKES_BUFFER && (buffer || was_buffer_lately(handle)))
        argument->takes = taking_of_handle(kernel, index);
    if (argument->takes == TAKES_BUFFER) {
        argument->buffer = buffer;
        argument->holds = buffer || !handle ? HOLDS_BUFFER : HOLDS_NOTHING;
    } else if (handle && object_of(handle, OBJECT_LEFT_OUT)) {
        argument->holds = HOLDS_NOTHING;
    }
}

static bool is_same(const Argument *old, const Argument *given)
{
    return old->holds == given->holds && old->size == given->size && old->buffer == given->buffer &&
           (given->holds != HOLDS_VALUE || memcmp(old->value, given->value, given->size) == 0);
}

static bool is_readable_value(const void *value, size_t size)
{
    static char copy[LARGEST_VALUE];
    return size <= LARGEST_TRUSTED_VALUE ||
           (size <= LARGEST_VALUE && copy_from_app(copy, value, size));
}

typedef struct {
    Object *kernel;
    cl_uint index;
    Argument argument;
    EntryNumber entry;
} Setting;

/* Returns false if there is nothing to do once the driver has answered. */
static bool begin_setting(Setting *setting, cl_kernel handle, size_t size, const void *value)
{
    SCOPED_LOCK(is_locked);
    Object *kernel = is_locked ? object_of(handle, OBJECT_KERNEL) : NULL;
    if (!kernel || (value && !is_readable_value(value, size)))
        return is_locked;
    const Argument *old = setting->index < kernel->kernel.count
                              ? &kernel->kernel.arguments[setting->index]
                              : &(Argument){0};
    Argument *given = &setting->argument;
    *given = (Argument){value ? HOLDS_VALUE : HOLDS_LOCAL, old->takes, NULL, size, (void *)value};
    if (size == sizeof(cl_mem))
        tell_buffer_from_number(kernel, setting->index, given);
    if (given->holds && old->takes == given->takes && is_same(old, given))
        return false;
    setting->kernel = object_hold(kernel);
    object_hold(given->buffer);
    setting->entry = send_argument(kernel, setting->index, given);
    return true;
}

static void end_setting(Setting *setting, cl_int status)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked)
        return;
    bool is_stored = status == CL_SUCCESS && setting->kernel &&
                     store_argument(setting->kernel, setting->index, setting->argument) &&
                     setting->argument.holds;
    /* Another thread may have begun the window during the call. */
    if (is_stored && !setting->entry)
        send_argument(setting->kernel, setting->index, &setting->argument);
    if (status == CL_SUCCESS && setting->kernel && !setting->argument.holds &&
        !session.is_incomplete)
        note_unsupported("a buffer that it had already released, as a kernel's argument");
    if (!is_stored)
        note_status(status == CL_SUCCESS ? 0 : setting->entry, status, "clSetKernelArg");
    object_let_go(setting->argument.buffer);
    object_let_go(setting->kernel);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    Setting setting = {.index = index};
    bool is_change = begin_setting(&setting, kernel, size, value);
    cl_int status = onward.clSetKernelArg(kernel, index, size, value);
    if (is_change)
        end_setting(&setting, status);
    return status;
}

void record_kernels(cl_icd_dispatch *table)
{
    REPLACE(table, clCreateKernel, create_kernel);
    REPLACE(table, clCreateKernelsInProgram, create_kernels);
    REPLACE(table, clCloneKernel, clone_kernel);
    REPLACE(table, clSetKernelArg, set_argument);
}
