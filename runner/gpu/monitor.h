/* Whether and how the app uses a GPU, seen from outside with nothing loaded into it. */
#pragma once

#include "gpu/nvml.h"
#include "inspect/process.h"

#define LIVE_CLIENT_WARNING "a live BOINC client has a task on the same GPU, which spoils the times"

/* Figures that were not measured are NAN. */
typedef struct {
    const char *name, *pci;
    long nvml_index; /* -1 for a card that only DRM tells of */
    bool holds_app;
    double utilisation, peak_memory_bytes; /* the app's; the first is the mean of the samples */
    double watts, joules;                  /* the whole card's, while it was watched */
    double latest_utilisation;             /* the whole card's if NVML tells, else the app's */
    double free_memory_share;              /* of its memory, lately */
                                           /* Running sums. */
    double utilisation_sum, samples, first_joules, first_at, last_at;
} CardUse;

typedef struct {
    Words device_files; /* that the app was seen to hold open */
    bool host_has_gpu;
    bool opened_none; /* for certain */
    bool seen_working;
    bool shared_with_client; /* a BOINC client's task was on the same card */
    const char *api; /* "cuda", "opencl" or "hip", going by the drivers it loaded; or NULL */
    LIST(CardUse) cards;
} GpuSighting;

typedef struct {
    const char *client;
    double work, clock;
} DrmCount;

typedef struct {
    Arena *arena;
    GpuSighting seen;
    bool wants_api; /* even where it opens no device */
    Words host_files;
    int openings; /* inotify, on each of those */
    bool seen_whole;
    Child sampler;
    Pids holders;
    LIST(DrmCount) drm_counts;
} GpuMonitor;

/* Call before the launch. */
GpuMonitor gpu_monitor_begin(Arena *arena, bool wants_api);
/* `app` is 0 while it is not running. `finished` says that it has done all its work. */
void gpu_monitor_look(GpuMonitor *monitor, pid_t app, bool finished);
/* How busy the app's card is, or else the busiest one, from 0 to 1. NAN if none tells. */
double gpu_monitor_load(const GpuMonitor *monitor);
/* The first of those alone. */
double gpu_monitor_app_load(const GpuMonitor *monitor);
/* True if the app, as it is now, is known not to be in the way of another. */
bool gpu_monitor_has_room(const GpuMonitor *monitor);
void gpu_monitor_end(GpuMonitor *monitor);
/* In a container NVML knows processes by other numbers, so a lone card counts as the app's. */
bool card_may_be_apps(const GpuSighting *seen, const CardUse *card);
/* "OpenCL" for "opencl". */
const char *api_title(const char *api);
