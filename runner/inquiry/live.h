/* Runs the app itself for `explain`. Each run is a trial, so it is journaled and resumed. */
#pragma once

#include "inquiry/explanation.h"

typedef struct {
    Cause cause;
    const char *summary, *directory;
    double seconds;
} LiveRun;

typedef struct {
    Inquiry *inquiry;
    Trial trial; /* This is as the user gave it. Each run loads a copy, and changes its options. */
    /* The app may run on a reference that cannot play the recording, since it adapts to the device.
     * This is NULL if there is none. */
    const PlayerDriver *reference;
    /* The first is recorded. The second has no directory if there is no reference. */
    LiveRun on_suspect, on_reference;
    long device;         /* The task is given this GPU on the suspect. */
    bool had_cpu_as_gpu; /* This is about the latest run. */
} LiveApp;

/* Gives false for a driver that only a player can use, such as Oclgrind or a build from PTX. */
bool can_run_app(const PlayerDriver *driver);
/* Runs the app on a driver. `name` is the trial's key, and names its folder. */
bool live_run(LiveApp *app, const char *name, const PlayerDriver *driver, ProbeOptions probes,
              LiveRun *run, Error *error);
/* Gives YES if both runs passed, with results that agree by the task's own rule. It is
 * UNKNOWN if both passed and there is nothing to compare. */
Answer live_results_agree(LiveApp *app, const LiveRun *expected, const LiveRun *actual);

extern const JournalFormat live_journal;
