/* Finds out which GPU APIs a program uses. */
#pragma once

#include "base/mapped.h"
#include "base/text.h"

#define API_CUDA "CUDA"
#define API_OPENCL "OpenCL"

/* Adds those of "CUDA", "OpenCL", "HIP" and "CAL" that the program or library links or loads. */
void add_gpu_apis(Arena *arena, MappedFile binary, Words *apis);
/* Returns the APIs that a plan class names, as in "BRP7-opencl-nvidia" or "cuda55". */
Words gpu_apis_named_in(Arena *arena, const char *plan_class);
/* Returns true if the program calls boinc_get_opencl_ids, which fails unless init_data.xml names a
 * GPU type. */
bool asks_client_for_gpu(MappedFile binary);
