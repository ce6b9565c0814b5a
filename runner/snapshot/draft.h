/* A draft holds the files of a CUDA reproducer while they are put together. */
#pragma once

#include "reproducer/value_rule.h"
#include "snapshot/modules.h"
#include "snapshot/reproducer.h"

typedef struct {
    const char *path; /* This is relative to the reproducer's folder. */
    LIST(Bytes) parts;
} CudaFile;

typedef struct {
    Arena *arena;
    const CudaReproducer *reproducer;
    Modules modules;
    /* These are the buffers by their addresses, and then the variables of those modules. */
    BufferStates buffers;
    LIST(CudaFile) files;
    Buffer tables; /* This is the part of the program that is written for this launch. */
    bool has_ptx, has_textures, has_clusters;
} CudaDraft;

bool is_compared(const CudaReproducer *reproducer, ObjectId buffer);
/* The rule is for the pages that the launch should change, joined. */
ValueRule rule_of_buffer(const CudaReproducer *reproducer, ObjectId buffer);

/* Gives words such as "launch 4,211 (kernel fft_pass)". */
const char *cuda_draft_title(const CudaDraft *draft);
void cuda_draft_add_file(CudaDraft *draft, const char *path, Bytes content);
/* Adds the tables, and the files that they name. */
void cuda_draft_tables(CudaDraft *draft);
const char *cuda_draft_readme(const CudaDraft *draft);
