/* What the kernel shows of the host's GPUs. Nothing here loads a driver. */
#pragma once

#include "inspect/gpu_vendors.h"

#define NVIDIA_DEVICE_FILES "/dev/nvidia*"
#define GPU_DEVICE_FILES                                                                           \
    NVIDIA_DEVICE_FILES "|/dev/dri/card*|/dev/dri/renderD*|/dev/kfd|/dev/ati/card*|/dev/dxg|"      \
                        "/dev/mali*|/dev/kgsl*|/dev/nvhost*|/dev/nvgpu/*/*"

Words gpu_device_files(Arena *arena);
/* BOINC's name for the most capable vendor present, or NULL. */
const char *host_gpu_type(void);
bool is_gpu_driver(const char *module_name);

typedef struct {
    const char *pci, *type; /* the second may be NULL */
    double busy;            /* from 0 to 1; NAN unless the driver is amdgpu */
} DrmCard;
typedef LIST(DrmCard) DrmCards;
DrmCards drm_cards(Arena *arena);
/* Returns BOINC's names for the vendors of those cards. */
Words drm_gpu_types(Arena *arena);

/* What /proc/PID/fdinfo says of an open DRM device. */
typedef struct {
    const char *driver, *pci, *client; /* NULL if it does not say */
    double work, clock; /* in the driver's unit. `clock` is NAN if that is the nanosecond */
    double memory_bytes;
} DrmClient;
DrmClient drm_client_parse(Arena *arena, const char *fdinfo);
