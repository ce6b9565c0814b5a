/* The devices that the CUDA and OpenCL drivers offer. A driver may crash or hang, so it is asked in
 * a child process. */
#pragma once

#include "base/child.h"

enum { DRIVER_TIMEOUT_SECONDS = 20 };

typedef struct {
    char name[256], vendor[256], platform[256], pci[32];
    long number;
    unsigned vendor_id;
    bool is_gpu;
} DriverDevice;

typedef LIST(DriverDevice) DriverDevices;

/* `variables` are NAME=VALUE, since variables choose drivers and hide devices. */
Child cuda_query_start(const Words *variables);
Child opencl_query_start(const Words *variables);
DriverDevices driver_query_finish(Arena *arena, Child *query);
/* BOINC's name for the vendor, or the OpenCL vendor string where BOINC has no name of its own. */
const char *driver_device_type(const DriverDevice *device);
