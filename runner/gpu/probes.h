/* Sets the probes up for a run: the memory that they write to, and the variables that load them. */
#pragma once

#include "base/error.h"
#include "probe/ledger.h"
#include "slot/slot.h"

typedef struct {
    bool trace, block_on_wait, timeline, cpu_as_gpu; /* the second and third imply the first */
} ProbeOptions;

typedef struct {
    Ledger *ledger; /* NULL if no probe was asked for */
    int descriptor;
    Words warnings;
} Probes;

#define CUDA_PROBE "libreplay-cuda.so"
#define OPENCL_PROBE "libreplay-opencl.so"

/* Adds to `variables`, which are the app's. */
bool probes_open(Arena *arena, const ProbeOptions *options, const Slot *slot, Words *variables,
                 Probes *probes, Error *error);
void probes_close(Probes *probes);

/* Best first. */
Words find_cupti(Arena *arena, Words library_directories);
bool loader_has_layers(const char *path);
