/* Finds out whether and how the app uses a GPU, without loading anything into the app. */
#pragma once

#include "gpu/loaded_api.h"
#include "gpu/nvml.h"
#include "inspect/process.h"

#define LIVE_CLIENT_WARNING                                                                        \
    "a live BOINC client, or Folding@home's, has a task on the same GPU, which spoils the times"

/* Figures that were not measured are NAN. */
typedef struct {
    const char *name, *pci;
    long nvml_index; /* This is -1 for a card that is not NVIDIA's. */
    bool holds_app;
    /* These are the app's own. `utilisation` is the mean of the samples. */
    double utilisation, peak_memory_bytes;
    double watts, joules;      /* These are for the whole card, while it was watched. */
    double latest_utilisation; /* DRM gives this for the app alone, and the others for the card. */
    double latest_at;          /* It was read then, on the monotonic clock. */
    double free_memory_share;  /* This comes from the latest reading. */

    /* The means and the energy above are worked out from these. */
    double utilisation_sum, samples, first_joules, first_at, last_at;
} CardUse;

typedef struct {
    Words device_files; /* The app was seen to hold these open. */
    bool host_has_gpu;
    bool opened_none; /* This is set only if it is certain that the app opened no device. */
    bool seen_working;
    /* These times are on the monotonic clock, or NAN for never. At `worked_at` the driver last
     * showed work by the app's own processes. Where it does not say whose work it is, as in a
     * container, the card that may be the app's was last busy at `card_busy_at`, with `card_load`.
     * That may have been another program's work. */
    double worked_at, card_busy_at, card_load;
    bool shared_with_client; /* A live client's task ran on the same card. */
    /* This is "cuda", "opencl" or "hip", or NULL if it is not known. */
    const char *api;
    LIST(CardUse) cards;
} GpuUse;

typedef struct {
    /* The next sample of this DRM client is compared with `work` and `clock`. */
    const char *client;
    double work, clock, read_at;
} DrmCount;

typedef struct {
    Arena *arena;
    GpuUse seen;
    bool wants_api;            /* The app's API is looked for even if the app opens no device. */
    const char *own_directory; /* The app's own libraries are below it. It may be NULL. */
    LoadedApis loaded;
    bool api_is_settled;
    Words host_files;
    int open_events; /* This inotify descriptor reports any opening of `host_files`. */
    /* The app was inspected after its work was done, and no device that it used can have been
     * missed. */
    bool saw_all_devices;
    Child sampler;
    Pids nvidia_pids;
    LIST(DrmCount) drm_counts;
} GpuMonitor;

/* Call this before the app starts, so that no opening of a device is missed. */
GpuMonitor gpu_monitor_begin(Arena *arena, bool wants_api);
/* `app` is 0 while it is not running. `finished` says that it has done all its work. */
void gpu_monitor_look(GpuMonitor *monitor, pid_t app, bool finished);
/* Returns how busy the app's card is, from 0 to 1. If that is unknown it takes the busiest card,
 * and if no card reports its load it returns NAN. */
double gpu_monitor_load(const GpuMonitor *monitor);
/* Does the same, but never takes another card than the app's. */
double gpu_monitor_app_load(const GpuMonitor *monitor);
/* Does the same for an app that should have left its GPU alone since `idle_from`, which is on the
 * monotonic clock. It gives NAN while a reading may still hold earlier work, and 0 if the driver
 * lays all the work to other processes. */
double gpu_monitor_load_since(const GpuMonitor *monitor, double idle_from);
/* Returns true if the app is known to leave room on its GPU for another task. */
bool gpu_monitor_has_room(const GpuMonitor *monitor);
void gpu_monitor_end(GpuMonitor *monitor);
/* In a container, NVML gives the host's pids, which do not match ours. So a host's only card counts
 * as the app's. */
bool card_may_be_apps(const GpuUse *seen, const CardUse *card);
