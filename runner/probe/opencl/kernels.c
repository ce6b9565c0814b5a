#include "probe/opencl/kernels.h"

#include "probe/opencl/sampling.h"

#include <stdio.h>
#include <string.h>

enum { KERNEL_PLACES = 8192, LONGEST_SEARCH = 64, MOST_ARGUMENTS = 64 };

/* OpenCL lets only one thread at a time set a kernel's arguments, so this needs no lock. */
typedef struct {
    CounterId name;
    uint64_t shape;
    uint64_t refused; /* Each bit stands for an argument that a call has failed over. */
    uint8_t magnitudes[MOST_ARGUMENTS]; /* Each is 0 until its argument has been set. */
} KernelState;

static _Atomic cl_kernel handles[KERNEL_PLACES];
static KernelState states[KERNEL_PLACES];

/* Entries are never removed, since a driver reuses the address of a released kernel. This returns
 * NULL for a kernel that has no entry. */
static KernelState *state_of(cl_kernel kernel, bool adds)
{
    uint64_t hash = (uintptr_t)kernel * 0x9e3779b97f4a7c15 >> 32;
    for (uint64_t step = 0; kernel && step < LONGEST_SEARCH; step++) {
        size_t place = (hash + step) % KERNEL_PLACES;
        cl_kernel found = handles[place];
        if (!found && !adds)
            break;
        if (found == kernel ||
            (!found && atomic_compare_exchange_strong(&handles[place], &found, kernel)))
            return &states[place];
    }
    return NULL;
}

static CounterId name_from_driver(cl_kernel kernel)
{
    char name[1024] = "?";
    if (kernel)
        driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return counter_named(COUNTER_KERNEL, name);
}

static void kernel_created(cl_kernel kernel, const KernelState *original)
{
    KernelState *state = state_of(kernel, true);
    if (!state)
        return;
    *state = original ? *original : (KernelState){.name = name_from_driver(kernel)};
    if (shared->counters[state->name].has_failed)
        record_repair(state->name, -1);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    cl_kernel kernel = driver.clCreateKernel(program, name, status);
    kernel_created(kernel, NULL);
    if (kernel)
        return kernel;
    note_program_needed(program);
    record_described("clCreateKernel", *status,
                     (FailedCall){.kernel = name ? counter_named(COUNTER_KERNEL, name) : 0});
    return NULL;
}

static cl_int create_kernels(cl_program program, cl_uint size, cl_kernel *kernels, cl_uint *count)
{
    cl_uint made = 0;
    count = count ? count : &made;
    cl_int status = driver.clCreateKernelsInProgram(program, size, kernels, count);
    if (status != CL_SUCCESS)
        note_program_needed(program);
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count && i < size; i++)
        kernel_created(kernels[i], NULL);
    return status;
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *status)
{
    cl_kernel kernel = driver.clCloneKernel(original, status);
    kernel_created(kernel, state_of(original, false));
    return kernel;
}

static void argument_set(cl_kernel kernel, cl_uint index, uint8_t magnitude)
{
    KernelState *state = state_of(kernel, false);
    if (!state || index >= MOST_ARGUMENTS)
        return;
    if (state->refused >> index & 1) {
        state->refused &= ~(1ULL << index);
        record_repair(state->name, (int32_t)index);
    }
    if (state->magnitudes[index] == magnitude)
        return;
    uint64_t factor = hash_of_bytes(0, &index, sizeof index);
    state->shape += factor * (factor >> 20) * (uint64_t)(magnitude - state->magnitudes[index]);
    state->magnitudes[index] = magnitude;
}

/* A driver for an older OpenCL than 1.2 lacks the function, and the loader would crash on it. */
static bool has_argument_info(cl_kernel kernel)
{
    cl_context context = NULL;
    cl_device_id devices[16] = {0};
    char version[256] = "";
    if (!driver.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL) &&
        !driver.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL))
        driver.clGetDeviceInfo(*devices, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    return driver.clGetKernelArgInfo && strcmp(version, "OpenCL 1.2") >= 0;
}

static FailureRecord *record_refused_argument(const char *function, cl_kernel kernel, cl_uint index,
                                              cl_int status)
{
    KernelState *state = state_of(kernel, false);
    if (!state)
        return record_described(function, status, (FailedCall){0});
    if (index < MOST_ARGUMENTS)
        state->refused |= 1ULL << index;
    FailureRecord *failure = record_described(
        function, status,
        (FailedCall){.kernel = state->name, .has_argument = true, .argument = index});
    /* Most drivers know the name only if the program was built with -cl-kernel-arg-info. */
    if (failure && status != CL_INVALID_ARG_INDEX && has_argument_info(kernel))
        driver.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME,
                                  sizeof failure->argument_name - 1, failure->argument_name, NULL);
    return failure;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_int status = driver.clSetKernelArg(kernel, index, size, value);
    uint64_t number = 0;
    if (status == CL_SUCCESS) {
        if (value)
            memcpy(&number, value, size < sizeof number ? size : sizeof number);
        argument_set(kernel, index, magnitude_of(value ? number : size));
        return status;
    }
    FailureRecord *failure = record_refused_argument("clSetKernelArg", kernel, index, status);
    if (failure && status == CL_INVALID_ARG_SIZE)
        snprintf(failure->note, sizeof failure->note, "the app passed %zu bytes", size);
    return status;
}

static cl_int set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    cl_int status = driver.clSetKernelArgSVMPointer(kernel, index, pointer);
    if (status == CL_SUCCESS)
        argument_set(kernel, index, 1);
    else
        record_refused_argument("clSetKernelArgSVMPointer", kernel, index, status);
    return status;
}

static uint64_t volume_of(Launch launch, Sizes sizes)
{
    uint64_t volume = 1;
    for (cl_uint i = 0; sizes && launch.dimensions <= 3 && i < launch.dimensions; i++)
        volume *= sizes[i];
    return volume;
}

LaunchKind kind_of_launch(Launch launch)
{
    const KernelState *state = state_of(launch.kernel, false);
    uint64_t size = magnitude_of(volume_of(launch, launch.global));
    return state ? (LaunchKind){state->name, state->shape + size}
                 : (LaunchKind){name_from_driver(launch.kernel), size};
}

static bool find_unset_argument(cl_kernel kernel, uint32_t *index)
{
    const KernelState *state = state_of(kernel, false);
    cl_uint count = 0;
    if (state)
        driver.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (*index = 0; *index < count && *index < MOST_ARGUMENTS; ++*index)
        if (!state->magnitudes[*index])
            return true;
    return false;
}

static void describe_sizes(FailureRecord *failure, Launch launch)
{
    unsigned long long items = volume_of(launch, launch.global),
                       group = volume_of(launch, launch.local);
    failure->is_empty_launch = !items;
    if (!items)
        snprintf(failure->note, sizeof failure->note, "the app asked for no work-items");
    else if (launch.local)
        snprintf(failure->note, sizeof failure->note,
                 "the app asked for %llu work-items in groups of %llu", items, group);
    else
        snprintf(failure->note, sizeof failure->note, "the app asked for %llu work-items", items);
}

void record_refused_launch(const char *function, Launch launch, cl_int status)
{
    uint32_t index;
    if (status == CL_INVALID_KERNEL_ARGS && find_unset_argument(launch.kernel, &index)) {
        FailureRecord *failure = record_refused_argument(function, launch.kernel, index, status);
        if (failure)
            snprintf(failure->note, sizeof failure->note, "that argument was never set");
        return;
    }
    CounterId kernel = status == CL_INVALID_KERNEL ? 0 : kind_of_launch(launch).name;
    FailureRecord *failure = record_described(function, status, (FailedCall){.kernel = kernel});
    if (failure && (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
                    status == CL_INVALID_GLOBAL_WORK_SIZE))
        describe_sizes(failure, launch);
}

void install_kernels(cl_icd_dispatch *table)
{
    REPLACE(table, clCreateKernel, create_kernel);
    REPLACE(table, clCreateKernelsInProgram, create_kernels);
    REPLACE(table, clCloneKernel, clone_kernel);
    REPLACE(table, clSetKernelArg, set_argument);
    REPLACE(table, clSetKernelArgSVMPointer, set_pointer);
}
