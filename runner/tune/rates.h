/* Works out how fast several copies of a task go together, from what each was seen to do. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    double at, value;
} Sample;
typedef LIST(Sample) Samples;

/* A lane runs one copy after another, as a client's slot does. */
typedef struct {
    long lane;
    double started_at, ended_at;
    bool is_finished;
    double wall, cpu_seconds; /* These two are known once it is finished. */
    Samples fractions, cpu;
} CopyRecord;
typedef LIST(CopyRecord) CopyRecords;

typedef struct {
    double tasks_per_second; /* It is 0 while too little has been measured. */
    double spread;           /* This is its standard error, as a share of it. */
    double cores;            /* One task keeps so many busy. */
    double from, to;         /* These times enclose what was measured. */
    double startup;          /* It is set only by a rate of progress. */
} Rate;

/* Uses the copies that began no earlier than `since` and have finished. The rate is 0 until each
 * lane has one: on a shared card the first to finish can be a tenth slower than the others. */
Rate rate_of_refills(CopyRecords copies, long lanes, double since);
/* Each lane has one copy, and the rate is 0 until all have finished. */
Rate rate_of_one_round(CopyRecords copies, long lanes);
/* Uses the fractions done that came after `since`. Each lane has one copy, the latest last. */
Rate rate_of_progress(CopyRecords copies, double since);

/* `computing` is the rate while all `tasks` compute, and each also spends `overhead` seconds on
 * starting and ending. The others then go faster, unless `elasticity` is 1: it says by what power
 * the rate grows with the number of tasks that compute. */
double rate_with_overhead(double computing, long tasks, double overhead, double elasticity);
