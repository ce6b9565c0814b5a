/* These faults strike at a launch, which the settings choose. */
#include "driver.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static Spoil *spoil;
static cl_int (*fail)(void);
static _Atomic uint64_t launches;

static bool is_chosen(cl_command_queue queue, cl_kernel kernel, const char *name)
{
    cl_program program = NULL;
    cl_device_id device = NULL;
    if ((settings.kernel && strcmp(settings.kernel, name) != 0) ||
        (settings.chance && !by_chance()))
        return false;
    if (!settings.cured_by)
        return true;
    real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    real.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    return !is_cured(program, device);
}

static uint64_t hash_of(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = seeded_hash(hash ^ (unsigned char)*name);
    return hash;
}

static cl_int run_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                        const size_t *offset, const size_t *global, const size_t *local,
                        cl_uint count, const cl_event *earlier, cl_event *event)
{
    char name[256] = "";
    uint64_t number = ++launches;
    if ((settings.launch && number != settings.launch) ||
        real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) ||
        !is_chosen(queue, kernel, name) || !is_chosen_occasion())
        return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                           earlier, event);
    bool struck = true;
    cl_int status = CL_SUCCESS;
    if (spoil || settings.data) {
        Outputs outputs = {.queue = queue,
                           .name_hash = hash_of(name),
                           .group_size = local && *local ? *local : 64};
        if (count && earlier)
            real.clWaitForEvents(count, earlier);
        read_before_launch(&outputs, kernel);
        status = real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                             count, earlier, event);
        read_after_launch(&outputs);
        struck = status == CL_SUCCESS && spoil_outputs(&outputs, spoil);
        free_outputs(&outputs);
    }
    if (struck)
        log_fault(number, name);
    return struck && fail ? fail() : status;
}

static cl_int run_task(cl_command_queue queue, cl_kernel kernel, cl_uint count,
                       const cl_event *earlier, cl_event *event)
{
    size_t one = 1;
    return run_range(queue, kernel, 1, NULL, &one, &one, count, earlier, event);
}

static cl_int crash(void)
{
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *forbidden = 1;
    abort();
}

static cl_int hang(void)
{
    for (time_t end = time(NULL) + (time_t)settings.seconds; time(NULL) < end;)
        sleep(1);
    refuse("the hang has lasted its time", "the process ends");
}

static cl_int give_error(void)
{
    return settings.error;
}

/* Drivers name the types of arguments only if they are asked to. */
static cl_int build_with_types(cl_program program, cl_uint count, const cl_device_id *devices,
                               const char *options, void (*notice)(cl_program, void *), void *user)
{
    char *longer;
    if (asprintf(&longer, "%s -cl-kernel-arg-info", options ? options : "") < 0)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = real.clBuildProgram(program, count, devices, longer, notice, user);
    free(longer);
    return status;
}

static const struct {
    const char *name;
    Spoil *spoil;
    cl_int (*fail)(void);
} effects[] = {
    {"bit-flip", flip_bit, NULL},
    {"off-by-one", add_one, NULL},
    {"stale", keep_stale, NULL},
    {"skipped-group", skip_group, NULL},
    {"rounding", round_otherwise, NULL},
    {"crash", NULL, crash},
    {"hang", NULL, hang},
    {"api-error", NULL, give_error},
};

bool install_launch_fault(cl_icd_dispatch *table)
{
    for (size_t i = 0; i < sizeof effects / sizeof *effects; i++)
        if (fault_is(effects[i].name)) {
            spoil = effects[i].spoil;
            fail = effects[i].fail;
        }
    if (!spoil && !fail)
        return false;
    if (spoil == round_otherwise) {
        table->clBuildProgram = build_with_types;
        settings.data = settings.data ? settings.data : 2;
    }
    follow_arguments(table);
    table->clEnqueueNDRangeKernel = run_range;
    table->clEnqueueTask = run_task;
    return true;
}
