/* The results of many runs, as plain data for the reports. */
#pragma once

#include "base/json.h"

#define BENCHMARK_FILE "benchmark.json"

/* A value is NAN if the run's report does not give it. */
typedef struct {
    double wall;
    double work; /* This is the wall time less the sleep in boinc_finish. */
    double cpu, memory_bytes, joules;
} Measurements;

/* A job runs one work unit in one way. If that fails, it may take several attempts. */
typedef struct {
    const char *work_unit; /* This is its name within the folder that the user gave. */
    const char *variant;   /* This is "" outside a benchmark. */
    long round;            /* A benchmark's timed rounds count from 1, after its warm-ups. */
    size_t unit_index, variant_index;

    bool done;
    Cause cause;
    const char *summary;
    const char *run_directory; /* This is the directory of the last attempt. */
    json_t *report;            /* If this is NULL, the report is read from the run directory. */
    const char *fingerprint;   /* This is "" if the task could not be loaded. */
    const char *bug_report;    /* This says whether a reported failure came back, or is NULL. */
    long attempts;
    bool was_compared;
    bool is_undecided; /* It ran well, and its result differs in a way that proves no fault. */
    Measurements measured;
} Job;

typedef LIST(Job) Jobs;

typedef struct {
    const char *directory;
    Jobs jobs;
    Words warnings;
    Words missing;     /* Each sentence names a shard that a merge lacks, wholly or in part. */
    json_t *benchmark; /* This is the content of benchmark.json, or NULL for a plain batch. */
    bool is_one_run, was_blessed;
} Batch;

typedef struct {
    size_t passed, failed, flaky, not_run, regressions;
    size_t undecided; /* These are among the failed. */
} BatchTotals;

bool job_passed(const Job *job);
/* A job is flaky if it passed only when it was tried again. */
bool job_is_flaky(const Job *job);
bool job_failed_or_is_flaky(const Job *job);
/* The reports leave out a job that is not done, and a warm-up that passed. */
bool job_is_reported(const Job *job);
/* The title names the work unit, and in a benchmark also the variant and the round. */
const char *job_title(Arena *arena, const Job *job);
/* Returns NULL if the file is gone, or if a link leads to it. */
const char *job_report_path(Arena *arena, const Job *job);
/* Returns the job's report.json, with members added for what the batch knows. It is never NULL. */
json_t *job_report(const Job *job);
/* Copies the cause, the summary and the measurements from a report. */
void job_set_result(Arena *arena, Job *job, const json_t *report);
/* Sorts by work unit, then by variant, and then by round. */
void jobs_sort(Jobs *jobs);

Words batch_regressions(Arena *arena, const Batch *batch);
BatchTotals batch_totals(const Batch *batch);
Cause batch_cause(const Batch *batch);
void batch_release(Batch *batch);
