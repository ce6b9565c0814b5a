/* Adds what each kind of driver counts to the monitor's figures. Only the monitor uses this. */
#pragma once

#include "gpu/monitor.h"
#include "inspect/gpu.h"

/* One scan of the app's open files found these. */
typedef struct {
    Words fdinfos; /* Each is the text about one open device. */
    Pids rocm_processes;
} KernelClients;

/* This releases `readings`. */
void add_nvml_readings(GpuMonitor *monitor, json_t *readings);
void add_kernel_readings(GpuMonitor *monitor, const KernelClients *clients);
/* `now` is on the monotonic clock. */
void add_drm_reading(GpuMonitor *monitor, const DrmClient *client, double now);
