/* A worker makes one attempt at one job. It is a process of its own, so that nothing it does can
 * stop the others. It tells the scheduler what the task needs, waits for its devices, and leaves a
 * report.json whatever happens. */
#pragma once

#include "base/child.h"
#include "batch/plan.h"

enum { MOST_DEVICES_OF_A_TASK = 64 };

typedef struct {
    double processors, gpus, memory_bytes;
} ResourceNeeds;

/* A task is "sleeping" while its app waits in boinc_finish, where it needs no processor. */
typedef enum { WORKER_LOADING, WORKER_WAITING, WORKER_RUNNING, WORKER_SLEEPING } WorkerState;

/* A worker sends all of this to the scheduler whenever a part of it changes. */
typedef struct {
    WorkerState state;
    ResourceNeeds needs;
    Fingerprint fingerprint; /* Its text is "" until the task has been loaded. */
    double resident_bytes;   /* The app held this much memory when it went to sleep. */
    bool gpu_has_room;       /* The app sleeps, and its GPU has the memory for another task. */
} WorkerStatus;

/* This is the scheduler's answer to a waiting worker, and lets it start the task. */
typedef struct {
    size_t count; /* If this is 0, the task keeps the devices that it was saved with. */
    long devices[MOST_DEVICES_OF_A_TASK];
} AssignedDevices;

Child worker_start(const BatchPlan *plan, const Job *job, const char *run_directory);
/* Writes a report.json that says why the run has none of its own. */
bool write_error_report(const char *run_directory, const Error *problem, Error *error);
