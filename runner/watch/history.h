/* Records progress, CPU use and GPU use over time, in a fixed number of samples however long the
 * run is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { MOST_HISTORY_SAMPLES = 120 };

/* A value that is not known is NAN. */
typedef struct {
    double time, fraction_done;
    double cpu_seconds; /* The app and its children have used so much until now. */
    double gpu_utilisation;
} HistorySample;

typedef struct {
    HistorySample samples[MOST_HISTORY_SAMPLES];
    size_t count;
    double spacing;
    double peak_resident_bytes; /* The app and its children held so much at one time. */
    bool saw_children;          /* The app has had child processes. */
} History;

/* Does nothing if the last sample is too recent. It fills in `cpu_seconds` itself. */
void history_add(History *history, pid_t app, HistorySample sample);
/* Gives the number of cores that were used between a sample and the one before it. */
double history_cpu_use(const History *history, size_t index);
