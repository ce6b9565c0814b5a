/* Makes the experiments on a launch that gives other values. Only examine_values.c uses this. */
#pragma once

#include "cuda_examine/launch_trial.h"

enum { FEW_ROUNDS = 16, FEW_SECONDS = 2 };

typedef struct {
    LaunchTrial trial;
    DifferenceEvidence evidence;
    Patches actual, expected;
    const PlayerDriver *witness; /* This is the suspect if there is none. */
    ValueDifferenceKind tolerated;
    Repeated on_suspect, on_witness;
} DifferenceTrial;

DifferenceTrial difference_trial_of(Arena *arena, Inquiry *inquiry, const Snapshot *snapshot,
                                    Patches actual);
/* Makes all the experiments that can still change the ruling. */
void gather_value_evidence(DifferenceTrial *values);

/* Rounding is allowed where the two sides run other code. */
bool outcomes_agree(const DifferenceTrial *values, Patches one, Patches other);
/* This is also true if none of the repeats differs. */
bool varies_often(const Repeated *repetition);
bool recurs_in_plays(const DifferenceTrial *values);
void compare_slowed_outcome(DifferenceTrial *values, const Repeated *usual);
