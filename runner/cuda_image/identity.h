/* Describes a device and its driver. A play counts as one on the recorded device only if the probe
 * and the player come to the same text. */
#pragma once

#include "cuda_image/driver_api.h"

typedef struct {
    char name[256], driver_version[64]; /* The second is "" if it is unknown. */
    char text[400];                     /* This is that of ENTRY_CONTEXT. */
    unsigned capability;
} CudaIdentity;

/* `library` is the real driver, as dlopen gave it. */
CudaIdentity cuda_identity(void *library, const CudaDriver *driver, CUdevice device);
