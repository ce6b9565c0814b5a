/* Makes one trial of a setting: several copies of the task at once, started out of step. */
#pragma once

#include "experiment/experiment.h"

typedef enum {
    TRIAL_SURVEY, /* One copy runs until it ends, or until it is known to be long. */
    TRIAL_WINDOW, /* The progress of the copies is timed, and they are then stopped. */
    TRIAL_REFILL, /* A copy that ends is replaced, until each lane has had one at full load. */
    TRIAL_WHOLE   /* Each copy runs once, to its end. */
} TrialKind;

typedef struct {
    TrialKind kind;
    const Experiment *experiment;
    const Trial *trial;
    const char *folder; /* The copies' run directories have names that begin with this path. */
    const char *keep_results_in;
    long copies;
    double spacing; /* So many seconds lie between the starts of two lanes. */
    double window, longest_window;
    double long_task; /* A survey stops at a task that takes more seconds than this. */
    void (*show_progress)(void *context, double seconds, double fraction);
    void *context;
} TrialPlan;

/* A figure that is not known is NAN. */
typedef struct {
    Cause cause; /* It is CAUSE_OK also where the results differ. */
    /* These tell of a copy that failed or whose results differ, and are otherwise NULL. */
    const char *summary, *run_directory;
    Answer results_match;
    bool left_results;
    long finished; /* So many copies ran to their end. */
    /* This is tasks a second. It leaves out `overhead` seconds of each task, which may be 0. */
    double rate, overhead;
    double spread; /* This is the rate's standard error within the trial, as a share of it. */
    double cores, watts, longest_quiet;
    double resident_bytes, card_share; /* One copy holds these. The second is of the whole card. */
    double free_card_share;            /* This much of the card's memory was free before. */
    double seconds;
} Measurement;

/* It fails only if the whole experiment must stop. A copy's failure is in the measurement. */
bool measure(Arena *arena, const TrialPlan *plan, Measurement *measurement, Error *error);
