/* Sees which drivers' files are opened during a run, with nothing loaded into the app. The kernel
 * does not say who opened a file, so only a file of the run's own proves that it was the app. */
#pragma once

#include "base/answer.h"
#include "driver/survey.h"

typedef struct {
    /* Each is NO if nothing opened any of that API's drivers. */
    Answer tried_opencl, tried_cuda;
    /* The rest is for --opencl-driver. */
    Answer read_choice;       /* The run's own .icd files were read. */
    bool loaded_choice;       /* A chosen library was opened. */
    const char *other_driver; /* This library of another driver was opened, or it is NULL. */
} DriverUse;

typedef enum {
    WATCHED_ICD,
    WATCHED_OPENCL,
    WATCHED_CUDA,
    WATCHED_OWN_ICD,
    WATCHED_OTHER_DRIVER
} WatchedKind;

typedef struct {
    int number; /* This is inotify's watch descriptor. */
    WatchedKind kind;
    const char *path;
} WatchedDriverFile;

typedef struct {
    int inotify;
    LIST(WatchedDriverFile) files;
    DriverUse use;
} DriverWatch;

/* With `has_choice`, the user's variables lead to the run's own .icd files. */
DriverWatch driver_watch_begin(Arena *arena, const DriverUser *user, Words apis, bool has_choice);
DriverUse driver_watch_end(DriverWatch *watch);
