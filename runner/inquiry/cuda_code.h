/* Tells what code the suspect runs for a CUDA kernel, and what that code can do. */
#pragma once

#include "cuda_image/image.h"
#include "inquiry/explanation.h"

typedef struct {
    bool has_ptx;
    bool is_compiled; /* The driver compiles it, since the app ships no code for this device. */
    /* Where there is no PTX to read, `uses_atomics` is false and the next three are true. */
    bool uses_atomics, may_use_atomics, may_use_reals, may_use_shared_memory;
} KernelCode;

KernelCode kernel_code(Inquiry *inquiry, const KernelState *kernel);
/* Each member is true if it is so for any kernel that the recording launches. */
KernelCode code_of_launches(Inquiry *inquiry);
