/* Checks the kernel settings and the permissions that can block profiling. */
#include "base/file.h"
#include "doctor/doctor.h"
#include "driver/survey.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *file, *label; /* In a file with several values, the label precedes ours. */
    long highest_good;
    const char *problem, *remedy;
} limits[] = {
    {"kernel.perf_event_paranoid", "/proc/sys/kernel/perf_event_paranoid", "", 2,
     "perf, --cpu-profile and nsys's CPU sampling are forbidden",
     "sudo sysctl kernel.perf_event_paranoid=2"},
    {"kernel.yama.ptrace_scope", "/proc/sys/kernel/yama/ptrace_scope", "", 1,
     "gdb, strace and the stacks of a hang are forbidden",
     "sudo sysctl kernel.yama.ptrace_scope=1, or from 3 a restart"},
    {"RmProfilingAdminOnly", "/proc/driver/nvidia/params", "RmProfilingAdminOnly:", 0,
     "ncu may not read the GPU's counters",
     "put `options nvidia NVreg_RestrictProfilingToAdminUsers=0` in /etc/modprobe.d/ and restart"},
};

static void add_device_permissions(Arena *arena, HostChecks *settings)
{
    FOR_EACH (path, forbidden_device_files(arena))
        *LIST_ADD(arena, settings) =
            (HostCheck){*path, "forbidden", "apps cannot use this GPU device", DEVICE_FILE_REMEDY};
}

HostChecks kernel_settings(Arena *arena)
{
    HostChecks settings = {0};
    FOR_EACH_ROW (limit, limits) {
        const char *text = strstr(file_head(arena, limit->file, 65536), limit->label);
        if (is_empty(text))
            continue;
        long value = strtol(text + strlen(limit->label), NULL, 10);
        HostCheck *setting = LIST_ADD(arena, &settings);
        *setting = (HostCheck){.name = limit->name, .value = text_format(arena, "%ld", value)};
        if (value > limit->highest_good) {
            setting->problem = text_format(arena, "without root, %s", limit->problem);
            setting->remedy = limit->remedy;
        }
    }
    add_device_permissions(arena, &settings);
    return settings;
}
