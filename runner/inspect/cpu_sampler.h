/* Counts where the app's process tree spends its user time, by file and offset. */
#pragma once

#include "inspect/process.h"

typedef struct {
    const char *path; /* "[anonymous]" for generated code, "[vdso]" for the clock functions */
    uint64_t file_offset, count;
} SampleCount;

typedef LIST(SampleCount) SampleCounts;
typedef struct CpuSampler CpuSampler;

/* Only processes that run `program`, and their descendants, are counted: not the tool's. */
CpuSampler *cpu_sampler_new(Arena *arena, const char *program);
/* Follows all that `ancestor` starts from now on. Gives NULL, or why it cannot. */
const char *cpu_sampler_attach(CpuSampler *sampler, pid_t ancestor);
/* For an app that no mapping gives away, such as a script. */
void cpu_sampler_mark_app(CpuSampler *sampler, pid_t pid);
/* Call at least once a second. */
void cpu_sampler_drain(CpuSampler *sampler);
void cpu_sampler_detach(CpuSampler *sampler);
/* Sorted by path and offset. Ends the sampler's life. */
SampleCounts cpu_sampler_finish(CpuSampler *sampler);
