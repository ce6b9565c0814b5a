/* Reads what the kernel shows of the host's GPUs. Nothing here loads a driver. */
#pragma once

#include "inspect/gpu_vendors.h"

#define NVIDIA_DEVICE_FILES "/dev/nvidia*"
#define KFD_DEVICE_FILE "/dev/kfd"
#define GPU_DEVICE_FILES                                                                           \
    NVIDIA_DEVICE_FILES "|/dev/dri/card*|/dev/dri/renderD*|" KFD_DEVICE_FILE                       \
                        "|/dev/ati/card*|/dev/dxg|"                                                \
                        "/dev/mali*|/dev/kgsl*|/dev/nvhost*|/dev/nvgpu/*/*"

Words gpu_device_files(Arena *arena);
/* Returns BOINC's name for the most capable vendor that has a GPU here, or NULL. */
const char *host_gpu_type(void);
bool is_gpu_driver(const char *module_name);

/* Gives the number in a file of sysfs, or NAN. */
double sysfs_number(const char *directory, const char *name);

typedef struct {
    const char *pci, *type; /* `type` is NULL for a vendor that BOINC has no name for. */
    double busy;            /* This runs from 0 to 1. It is NAN unless the driver is amdgpu. */
} DrmCard;
typedef LIST(DrmCard) DrmCards;
DrmCards drm_cards(Arena *arena);
/* Returns BOINC's names for the vendors of those cards. */
Words drm_gpu_types(Arena *arena);

/* This holds what /proc/PID/fdinfo says about an open DRM device. */
typedef struct {
    /* If the file does not give them, `driver` is NULL and the others are "". */
    const char *driver, *pci, *client;
    /* `work` is how long the client has used the GPU, or NAN if the driver does not count that. It
     * is in nanoseconds if `clock` is NAN, and otherwise in the cycles that `clock` counts. */
    double work, clock;
    double memory_bytes;
} DrmClient;
DrmClient drm_client_parse(Arena *arena, const char *fdinfo);
