/* Collects what can be learnt about the GPU during a run, both from outside the app and from the
 * probes, if any were loaded. */
#pragma once

#include "driver/survey.h"
#include "gpu/budget.h"
#include "gpu/forcing.h"
#include "gpu/monitor.h"
#include "gpu/probes.h"
#include "gpu/programs.h"
#include "gpu/timeline.h"
#include "inspect/diagnosis.h"

typedef struct {
    GpuUse outside;
    const char *wrong_card; /* This says how the card differs from the task's, or is NULL. */
    ProbeOptions options;
    bool cpu_shown_as_gpu;
    const char *probe_obstacle; /* It says why no probe could load, or is NULL. */
    const GpuTrace *trace;      /* This is NULL unless probes were asked for. */
    KeptBuilds programs;
    ForceResults forced;
    const char *run_directory;
    Budget budget;                  /* This is filled in only if there is a trace. */
    double finish_sleep;            /* This is NAN if the app did not get through boinc_finish. */
    const char *timeline;           /* This is the file's path, or NULL. */
    const RecordOutcome *recording; /* This is NULL without --record. */
    Words warnings;
} GpuFacts;

typedef struct {
    ProbeOptions options;
    const Slot *slot;
    const char *run_directory;
    bool under_tool, in_container;
    const char *memory_folder; /* The probes' memory is in files here, unless it is NULL. */
} GpuRequest;

typedef struct {
    Arena *arena;
    GpuRequest request;
    DriverUser app; /* Its variables are without any probe's. */
    GpuMonitor monitor;
    Probes probes;
    Timeline timeline;
    Storer storer;
    uint64_t completions;
    double next_look;
    bool saw_finish;
    double container_began_at, container_ended_at; /* They are on the monotonic clock. */
    pid_t container; /* This is the first process of the container that the probes are in, or 0. */
    const char *probe_obstacle; /* It says why no probe can load in that container, or is NULL. */
} GpuWatch;

/* Adds the variables that load the probes to `variables`. The caller must call `gpu_watch_close`
 * even if this fails. */
bool gpu_watch_open(Arena *arena, const GpuRequest *request, Words *variables, GpuWatch *watch,
                    Error *error);
/* Returns true if kernels have ended since the last call, and not amid a flood of failing calls.
 * `gpu_monitor_look` explains the arguments. */
bool gpu_watch_look(GpuWatch *watch, pid_t app, bool finished);
/* Returns how many seconds may pass before the next `gpu_watch_look`, when the run is `age` seconds
 * old. */
double gpu_watch_poll_interval(const GpuWatch *watch, double age);
/* Describes the GPU when the app has stalled. `last` says that the app is about to be ended. */
GpuState gpu_watch_state(Arena *arena, GpuWatch *watch, pid_t stuck_thread, bool last);
/* The caller leaves out the times of boinc_finish, which are read from the slot's files. */
GpuFacts gpu_watch_conclude(GpuWatch *watch, BudgetTimes times);
void gpu_watch_close(GpuWatch *watch);

/* This is in wrong_card.c. It returns a warning if the app ran on another card than the task names,
 * and otherwise NULL. */
const char *wrong_card(Arena *arena, const Task *task, const GpuUse *seen, const DriverUser *app);
