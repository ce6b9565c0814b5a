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
    bool has_control;    /* The task as it stands has run to its end a second time. */
    Words warm_variants; /* These have run since we started. */
    double expected_trials;
    const char *activity;
    bool shows_own_end; /* The time left is that of the present trial. */
} Tuner;

/* Runs one copy as it stands, to learn how long the task is and what it takes of the host. */
bool run_survey(Tuner *tuner, Error *error);
/* Adds a trial to the row, unless it is ruled out. It fails if the task as it stands does. */
bool try_setting(void *context, Row *row, Error *error);
/* Runs all copies of a setting to their end. `purpose` tells apart the runs of one setting. */
bool run_to_end(Tuner *tuner, const Row *row, long copies, const char *purpose,
                Measurement *measurement, Error *error);
/* Gives the seconds that one task takes by itself. */
double task_seconds(const Tuner *tuner);
