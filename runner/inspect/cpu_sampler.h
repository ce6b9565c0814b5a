/* Counts where the app's process tree spends its user time, by file and offset. */
#pragma once

#include "inspect/process.h"

#define ANONYMOUS_CODE "[anonymous]"

typedef struct {
    /* This is ANONYMOUS_CODE for generated code, and "[vdso]" for the clock functions. */
    const char *path;
    const char *file; /* We can open it by this path, which differs for a container's. */
    /* Code that is in no file has an address in place of the offset: for a packed program, the
     * address that it has in the unpacked file. */
    uint64_t file_offset, count;
} SampleCount;

typedef LIST(SampleCount) SampleCounts;
typedef struct CpuSampler CpuSampler;

/* Only the processes that run `program` and their descendants are counted, so a tool's own time is
 * left out. */
CpuSampler *cpu_sampler_new(Arena *arena, const char *program);
/* Samples every process that `ancestor` starts after this call. Returns NULL, or the reason why
 * that is not possible. */
const char *cpu_sampler_attach(CpuSampler *sampler, pid_t ancestor);
/* Samples these processes of a container, which already run, and all that they start. It returns
 * the same. */
const char *cpu_sampler_join(CpuSampler *sampler, Pids family);
/* Names the app's process where it never maps `program`, as with a script. */
void cpu_sampler_mark_app(CpuSampler *sampler, pid_t pid);
/* Call this at least once a second, or the kernel's buffers may overflow. */
void cpu_sampler_drain(CpuSampler *sampler);
void cpu_sampler_detach(CpuSampler *sampler);
/* Returns the counts, sorted by path and offset. The sampler cannot be used afterwards. */
SampleCounts cpu_sampler_finish(CpuSampler *sampler);
