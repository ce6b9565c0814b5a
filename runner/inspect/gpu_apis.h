/* Finds out which GPU APIs a program uses, and which of this host's GPUs could serve them. */
#pragma once

#include "base/mapped.h"
#include "base/text.h"

/* Adds those of "CUDA", "OpenCL", "HIP" and "CAL" that the program or library links or loads. */
void add_gpu_apis(Arena *arena, MappedFile binary, Words *apis);
/* Returns the APIs that a plan class names, as in "BRP7-opencl-nvidia" or "cuda55". */
Words gpu_apis_named_in(Arena *arena, const char *plan_class);
/* Returns true if the program calls boinc_get_opencl_ids, which fails unless init_data.xml names a
 * GPU type. */
bool asks_client_for_gpu(MappedFile binary);

/* Returns BOINC's name for the best GPU on which one of `apis` works here, or NULL. This asks the
 * drivers, with `variables` set, and can take a second. */
const char *gpu_type_for_apis(Arena *arena, Words apis, Words variables);
/* If none of `apis` has a GPU of the `wanted` type here, this returns a sentence that says so and
 * what to do. Otherwise it returns NULL. `wanted` is "" if any type will do. */
const char *missing_gpu_advice(Arena *arena, Words apis, const char *wanted, Words variables);
