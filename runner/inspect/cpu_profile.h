/* Sums CPU samples by module and by function, and finds who else used the processors meanwhile. */
#pragma once

#include "inspect/cpu_sampler.h"

typedef struct {
    const char *name;
    const char *module; /* Only a function has one. */
    double share;
} CpuShare;

typedef LIST(CpuShare) CpuShares;

typedef struct {
    uint64_t samples;
    CpuShares modules, functions; /* These are shares of the samples, largest first. */
    const char *busy_wait_in;  /* Most of the time is this GPU driver's polling, or it is NULL. */
    CpuShares other_processes; /* These are shares of one core. */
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
/* Call this when the run's own processes are gone, so that they are not among the others. */
CpuProfile cpu_profile(Arena *arena, SampleCounts counts, const HostTimes *before);
