/* Sets the probes up for a run: the memory that they write to, and the variables that load them. */
#pragma once

#include "base/error.h"
#include "probe/shared_memory.h"
#include "recording/storer.h"
#include "slot/slot.h"

typedef struct {
    /* `block_on_wait` and `timeline` are set only together with `trace`. */
    bool trace, block_on_wait, timeline, cpu_as_gpu;
    /* `cpu_as_gpu` then traces nothing by itself. Tracing adds events and asks for their status,
     * which can hide a fault that depends on timing. */
    bool avoids_tracing;
    bool sleeps; /* Waits sleep as they can under a client, with nothing traced. */
    bool record;
    RecordWindow window;
    Forcing forcing;
    /* If this is set, the app starts with it and not with our own environment. */
    const Words *base_environment;
} ProbeOptions;

typedef struct {
    ProbeMemory *shared; /* This is NULL if no probe was asked for, or only `record`. */
    int descriptor;
    const char *path; /* It is NULL if that memory has no name. */
    Words warnings;
} Probes;

#define CUDA_INJECTION "CUDA_INJECTION64_PATH"
#define CUDA_PROBE "libreplay-cuda.so"
#define CUDA_STAND_IN "cuda/libcuda.so.1"
#define OPENCL_PROBE "libreplay-opencl.so"

bool probes_trace(const ProbeOptions *options);
/* Adds the variables that load the probes to `variables`, which are the app's. `memory_path` is as
 * for `memory_file_create`. */
bool probes_open(Arena *arena, const ProbeOptions *options, const Slot *slot,
                 const char *memory_path, Words *variables, Probes *probes, Error *error);
void probes_close(Probes *probes);

typedef struct {
    bool has_cuda, has_opencl;
} SleepingApis;

/* An app whose API is unknown needs the probes of both. */
SleepingApis sleeping_apis(Arena *arena, const Task *task);
/* Adds the variables that make a task's waits sleep where it starts with the environment `base`. */
bool sleep_variables(Arena *arena, const Task *task, Words base, Words *variables, Error *error);

/* Returns the paths of the CUPTI libraries on this host, with the newest major version first. */
Words find_cupti(Arena *arena, Words library_directories);
bool loader_has_layers(const char *path);
