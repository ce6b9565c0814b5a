/* Writes a snapshot as a folder with one C program. That needs NVIDIA's driver, but no Toolkit. */
#pragma once

#include "snapshot/snapshot.h"

#define CUDA_REPRODUCER_COMMAND "cc reproduce.c -lcuda && ./a.out"

typedef struct {
    Snapshot snapshot;
    bool is_exact; /* Neither rounding nor another order is allowed. */
    /* If set, the launch always gave the same bytes on this device, so it is exact there. The name
     * is followed by " (CUDA 13.0)" if another driver may compile the kernel otherwise. */
    const char *steady_device;
    ObjectIds not_compared; /* These differ between good runs. */
    unsigned rounds;        /* It makes and checks the launch this often. */
    uint64_t unchecked;     /* So many launches come first, for a fault that needs them. */
    unsigned seconds;       /* A launch that takes longer counts as a hang. */
    /* If not 0, the buffers are moved apart, and have zones of this size around them. */
    size_t guard_bytes;
    unsigned char guard_fill;
    Words notes; /* The README begins with these paragraphs. */
} CudaReproducer;

/* The launch is made once, and all that a correct driver may do is allowed. */
CudaReproducer cuda_reproducer_of(const Snapshot *snapshot);
/* Tells what the program would say if the launch changed just these pages. */
bool cuda_reproducer_accepts(const CudaReproducer *reproducer, Patches changes);
bool cuda_reproducer_accepts_buffer(const CudaReproducer *reproducer, ObjectId buffer,
                                    Patches changes);
/* Gives a sentence if the program would compare none of the launch's output, and otherwise NULL. */
const char *cuda_reproducer_lack(const CudaReproducer *reproducer);
/* The folder must be new or empty, and gets all of the reproducer or nothing. */
bool cuda_reproducer_write(const CudaReproducer *reproducer, const char *folder, Error *error);
