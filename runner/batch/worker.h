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

typedef struct {
    enum { WORKER_NEEDS, WORKER_SLEEPS, WORKER_WORKS_AGAIN, WORKER_FINGERPRINT } kind;
    ResourceNeeds needs; /* WORKER_SLEEPS sets only `memory_bytes`, to what the app holds. */
    bool gpu_has_room;   /* The GPU has the memory for another task beside the sleeping one. */
    Fingerprint fingerprint;
} WorkerMessage;

/* This is the scheduler's answer to WORKER_NEEDS, and lets the worker start the task. */
typedef struct {
    size_t count; /* If this is 0, the task keeps the devices that it was saved with. */
    long devices[MOST_DEVICES_OF_A_TASK];
} AssignedDevices;

Child worker_start(const BatchPlan *plan, const Job *job, const char *run_directory);
/* Writes a report.json that says why the run has none of its own. */
bool write_error_report(const char *run_directory, const Error *problem, Error *error);
