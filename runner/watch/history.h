/* Progress, CPU and GPU over time, in a fixed number of points however long the run is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { MOST_HISTORY_SAMPLES = 120 };

/* NAN where it is not known. */
typedef struct {
    double time, fraction_done;
    double cpu_seconds; /* of the app and its children so far */
    double gpu_utilisation;
} HistorySample;

typedef struct {
    HistorySample samples[MOST_HISTORY_SAMPLES];
    size_t count;
    double spacing;
    bool saw_children; /* of the app */
} History;

/* Does nothing if the last moment is too recent. It fills in `cpu_seconds` itself. */
void history_add(History *history, pid_t app, HistorySample sample);
/* In cores, between a moment and the one before. */
double history_cpu_use(const History *history, size_t index);
