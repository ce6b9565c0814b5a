/* This is the one event loop. It waits for signals, the guardian's events and the app's exit, and
 * it keeps the run's clock. */
#pragma once

#include "process/guardian.h"
#include "watch/tracker.h"

typedef struct {
    Guardian guardian;
    Tracker tracker;
    Observation *observation;

    CpuSampler *sampler; /* It may be NULL. */
    int signals;
    double last_reading;

    int launch_errno;
    bool launched_is_gone, all_gone, guardian_lost;
    unsigned interrupts;
} Events;

bool events_open(Events *events, Error *error);
/* Waits for something to happen, for at most `seconds`, and takes note of it. */
void events_wait(Events *events, double seconds);
void events_close(Events *events);
