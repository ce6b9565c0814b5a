#include "faulty.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#define ANY_DEVICE UINT64_MAX
#define OWN_KERNELS "boinc_replay_"

Settings settings = {.fault = "none", .device = ANY_DEVICE, .seconds = 40};
static _Atomic uint64_t launch_count;
static _Thread_local Launch last_launch;

static bool fault_is(const char *name)
{
    return !strcmp(settings.fault, name);
}

__attribute__((constructor)) static void set_up(void)
{
    const Setting known[] = {
        {"fault", &settings.fault, NULL},     {"kernel", &settings.kernel, NULL},
        {"log", &settings.log, NULL},         {"seed", NULL, &settings.seed},
        {"launch", NULL, &settings.launch},   {"arguments", NULL, &settings.arguments},
        {"chance", NULL, &settings.chance},   {"device", NULL, &settings.device},
        {"seconds", NULL, &settings.seconds}, {0}};
    read_settings("FAULTY_CUDA", known);
    if (!fault_is("none") && !fault_is("bit-flip") && !fault_is("bad-address") &&
        !fault_is("ignored-wait") && !fault_is("early-return") && !fault_is("hang"))
        refuse("unknown fault", settings.fault);
}

uint64_t seeded_hash(uint64_t value)
{
    value += (settings.seed + 1) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static void log_fault(const Launch *launch)
{
    int file =
        settings.log ? open(settings.log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return;
    dprintf(file, "fault %s launch %" PRIu64 " kernel %s arguments %" PRIu64 "\n",
            program_invocation_short_name, launch->number, launch->kernel, launch->hash);
    close(file);
}

/* A handle is a CUfunction or a CUkernel, and each has calls of its own. */
static const char *kernel_name(CUfunction function, bool *is_kernel)
{
    const char *name = "unknown";
    *is_kernel = real.cuFuncGetName && real.cuFuncGetName(&name, function) &&
                 !real.cuKernelGetName(&name, function);
    return name;
}

static char *packed_arguments(void **extra)
{
    for (; extra && *extra; extra += 2)
        if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            return extra[1];
    return NULL;
}

/* Pointers differ between processes, so only arguments of up to 4 bytes go into the hash. */
static void study_arguments(Launch *launch, bool is_kernel)
{
    char *packed = packed_arguments(launch->extra);
    CUresult (*info)(CUfunction, size_t, size_t *, size_t *) =
        is_kernel ? real.cuKernelGetParamInfo : real.cuFuncGetParamInfo;
    launch->hash = 1;
    if (!info || (!packed && !launch->pointers))
        return;
    for (size_t i = 0, offset, size;
         i < MOST_ARGUMENTS && !info(launch->function, i, &offset, &size); i++) {
        uint64_t value = 0;
        launch->bent_pointers[i] = packed ? packed + offset : launch->pointers[i];
        memcpy(&value, launch->bent_pointers[i], size <= sizeof value ? size : 0);
        if (size <= 4)
            launch->hash = launch->hash * 1000003 + value;
        if (size == 8 && !launch->bad_address && is_device_memory(value)) {
            launch->bad_address = value + (1ULL << 38);
            launch->bent_pointers[i] = &launch->bad_address;
        }
    }
}

static uint64_t physical_device(void)
{
    CUdevice device = 0;
    real.cuCtxGetDevice(&device);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    for (; visible && device && strchr(visible, ','); device--)
        visible = strchr(visible, ',') + 1;
    return visible ? strtoul(visible, NULL, 10) : (uint64_t)device;
}

static bool meets_conditions(const Launch *launch)
{
    uint64_t draw = 0;
    if (settings.chance && getrandom(&draw, sizeof draw, 0) != sizeof draw)
        refuse("getrandom", strerror(errno));
    return (!settings.launch || settings.launch == launch->number) &&
           (!settings.kernel || !strcmp(settings.kernel, launch->kernel)) &&
           (!settings.arguments || settings.arguments == launch->hash) &&
           (settings.device == ANY_DEVICE || settings.device == physical_device()) &&
           (!settings.chance || draw % settings.chance == 0);
}

static bool is_captured(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return real.cuStreamIsCapturing(stream, &status) || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void before_launch(Launch *launch)
{
    bool is_kernel;
    launch->kernel = kernel_name(launch->function, &is_kernel);
    if (!strncmp(launch->kernel, OWN_KERNELS, strlen(OWN_KERNELS)))
        return;
    launch->number = ++launch_count;
    study_arguments(launch, is_kernel);
    last_launch = *launch;
    if (!meets_conditions(launch) || is_captured(launch->stream))
        return;
    if (fault_is("bit-flip")) {
        launch->strikes = true;
        remember_memory();
    } else if (fault_is("bad-address") && launch->bad_address) {
        log_fault(launch);
        launch->pointers = launch->bent_pointers;
        launch->extra = NULL;
    } else if (fault_is("hang")) {
        log_fault(launch);
        struct timespec left = {.tv_sec = (time_t)settings.seconds};
        while (nanosleep(&left, &left))
            continue;
    }
}

CUresult after_launch(const Launch *launch, CUresult result)
{
    if (launch->strikes && flip_changed_bit())
        log_fault(launch);
    return result;
}

bool skips_wait(const char *fault)
{
    if (!fault_is(fault) || !last_launch.number || !meets_conditions(&last_launch))
        return false;
    log_fault(&last_launch);
    return true;
}
