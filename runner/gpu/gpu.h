/* All that is learnt about the GPU during a run: from outside, and from the probes if any. */
#pragma once

#include "gpu/budget.h"
#include "gpu/monitor.h"
#include "gpu/probes.h"
#include "gpu/timeline.h"
#include "inspect/diagnosis.h"

typedef struct {
    GpuSighting outside;
    const char *wrong_card; /* says how the card differs from the one asked for, or NULL */
    ProbeOptions asked;
    const GpuTrace *trace; /* NULL unless probes were asked for */
    Budget budget;         /* with a trace */
    double finish_sleep;   /* NAN if the app did not get through boinc_finish */
    const char *timeline;  /* a path, or NULL */
    Words warnings;
} GpuFacts;

typedef struct {
    ProbeOptions options;
    const Slot *slot;
    const char *run_directory;
    bool under_tool;
} GpuRequest;

typedef struct {
    Arena *arena;
    GpuRequest request;
    Words variables;
    GpuMonitor monitor;
    Probes probes;
    Timeline timeline;
    uint64_t completions;
    double next_look;
    bool saw_finish;
} GpuWatch;

/* Adds what loads the probes to `variables`. `gpu_watch_close` is due even if this fails. */
bool gpu_watch_open(Arena *arena, const GpuRequest *request, Words *variables, GpuWatch *watch,
                    Error *error);
/* True if kernels have ended since the last look. See `gpu_monitor_look` for the arguments. */
bool gpu_watch_look(GpuWatch *watch, pid_t app, bool finished);
/* The longest that the next look may be put off, `age` seconds into the run. */
double gpu_watch_pause(const GpuWatch *watch, double age);
/* For a stall. `last` says that the app is about to be ended. */
GpuState gpu_watch_state(Arena *arena, GpuWatch *watch, pid_t stuck_thread, bool last);
/* `times` lacks those of boinc_finish, which come from the slot. */
GpuFacts gpu_watch_conclude(GpuWatch *watch, Milestones times);
void gpu_watch_close(GpuWatch *watch);

/* wrong_card.c */
const char *wrong_card(Arena *arena, const Task *task, const GpuSighting *seen, Words variables);
