/* Plans the trial of a setting, and takes it from the journal or makes it. */
#pragma once

#include "tune/findings.h"

typedef struct {
    Arena *arena;
    const TuneRequest *request;
    Experiment *experiment;
    TuneFindings *findings;
    LIST(Trial) builds; /* Each is the task, loaded with one of the programs. */
    const char *fingerprint;
    Space space;
    Measurement survey;
    /* This folder holds the right results. It is NULL if the work unit brings its own. */
    const char *reference;
    bool has_reference;
    /* Times are compared only within a series. A new one begins when the host has changed. */
    unsigned series;
    enum { TIMES_ALL_NEW, TIMES_FROM_JOURNAL, TIMES_STILL_HOLD, TIMES_OUTDATED } earlier_times;
    size_t most_trials;
    Words warm_variants; /* These have run since we started. */
    double expected_trials;
    const char *activity;
    bool shows_own_end; /* The time left is that of the present trial. */
} Tuner;

/* Renames what is at the path, if anything. It is never removed, since it may be the user's. */
bool set_aside(const char *path, Error *error);
/* Runs one copy as it stands, to learn how long the task is and what it takes of the host. */
bool run_survey(Tuner *tuner, Error *error);
/* Times a window or whole tasks. `purpose` tells apart the trials of one setting in the journal. If
 * it is NULL, the journal is left out. */
bool time_setting(Tuner *tuner, const Setting *setting, const char *purpose, Measurement *trial,
                  Error *error);
bool is_in_journal(const Tuner *tuner, const Setting *setting, const char *purpose);
/* A control must come after the fault that it checks, so each row's has a purpose of its own. */
const char *control_purpose(const Tuner *tuner, const Row *faulty);
/* Runs all copies of a setting to their end. */
bool run_to_end(Tuner *tuner, const Row *row, long copies, const char *purpose,
                Measurement *measurement, Error *error);
/* Gives the seconds that one task takes by itself. */
double task_seconds(const Tuner *tuner);
