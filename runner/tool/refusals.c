#include "tool/refusals.h"

#include "base/text.h"

#define SEE_DOCTOR "run boinc-replay doctor to see which drivers are installed"

static const Refusal refusals[] = {
    {"*ERR_NVGPUCTRPERM*", "no-permission", "may not read the GPU's counters",
     "run it as root, or load the driver with NVreg_RestrictProfilingToAdminUsers=0", false},
    {"*perf_event_paranoid setting is*|*tweaking "
     "/proc/sys/kernel/perf_event_paranoid*|*perf_event_paranoid <= *",
     "no-permission", "may not read the processor's counters",
     "lower kernel.perf_event_paranoid, as with sudo sysctl kernel.perf_event_paranoid=1", false},
    {"*Unable to open performance counter with*", "unsupported",
     "cannot use the processor's counters, which many virtual machines hide",
     "use --tool gdb, or another computer", false},
    {"*nvprof is not supported on devices*|*Skipping profiling on device*", "unsupported",
     "does not support this GPU", "use --tool nsys", false},
    {"=* Warning: unable to locate cuda driver library*", "unsupported", "finds no NVIDIA driver",
     SEE_DOCTOR, false},
    {"==ERROR== * failed to connect to the CUDA driver*", "unsupported", "finds no NVIDIA driver",
     SEE_DOCTOR, true},
    {"valgrind: Unknown option*|valgrind: Bad option*|valgrind: failed to start tool*",
     "not-started", "refused one of its options", "correct the options after --", true},
};

const Refusal *refusal_in(const char *line)
{
    FOR_EACH_ROW (refusal, refusals)
        if (matches_any(refusal->lines, line))
            return refusal;
    return NULL;
}
