/* Works out what an app's status messages say about its progress and its checkpoints. */
#pragma once

#include "watch/checkpoint_watch.h"
#include "watch/fraction.h"
#include "watch/observation.h"

typedef struct {
    Connection connection;
    bool has_status, reports_fraction;
    bool is_past_end; /* The last fraction was 1 or more, so it can show no more progress. */
    FractionTrend fraction;
    CheckpointWatch *checkpoints;
} StatusReader;

typedef struct {
    FractionMove fraction;
    bool checkpointed;
    bool is_starting_point; /* The message says where the app began, not that it got further. */
} StatusChange;

/* Exchanges one round of messages with the app, and adds what they say to the observation. */
StatusChange status_poll(StatusReader *reader, pid_t app, Observation *observation);
