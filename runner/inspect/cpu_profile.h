/* Samples, summed by module and by function, and who else used the processors meanwhile. */
#pragma once

#include "inspect/cpu_sampler.h"

typedef struct {
    const char *name;
    const char *module; /* for a function */
    double share;
} CpuShare;

typedef LIST(CpuShare) CpuShares;

typedef struct {
    uint64_t samples;
    CpuShares modules, functions; /* of the samples, largest first */
    const char *busy_wait_in;     /* the GPU driver whose polling most of the time is, or NULL */
    CpuShares other_processes;    /* of one core */
} CpuProfile;

typedef struct {
    pid_t pid;
    uint64_t started;
    double seconds;
} ProcessTime;

typedef struct {
    double taken_at;
    LIST(ProcessTime) processes;
} HostTimes;

HostTimes host_times(Arena *arena);
/* Call when the run's own processes are gone. */
CpuProfile cpu_profile(Arena *arena, SampleCounts counts, const HostTimes *before);
