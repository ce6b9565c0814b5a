/* Hands a bisect's trials to the engine, with limits that suit the failure that it looks for. */
#pragma once

#include "bisect/bisect.h"

/* A start may take this long, before and after the first failure, unless the user gives a limit. */
enum { FIRST_STARTUP_SECONDS = 20, LATER_STARTUP_SECONDS = 10 };

typedef struct {
    const BisectRequest *request;
    Experiment *experiment;
    Words fixed_words;        /* The progress notes leave these out. */
    size_t last_number;       /* This is the number in the name of the latest run directory. */
    bool found_changed_files; /* A result in the journal had another fingerprint. */
} TrialRunner;

/* `trials->context` must be a TrialRunner. */
TrialFunction run_or_reuse_trial;
bool load_command(Arena *arena, const TrialRunner *runner, Words command, Trial *trial,
                  Error *error);
const char *trial_directory(Arena *arena, const Experiment *experiment, size_t number);
bool hung_while_starting(const TrialResult *result);
