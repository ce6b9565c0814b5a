/* These are the experiments on a launch that gave other values. Each adds to the evidence. */
#pragma once

#include "examine/dispute.h"
#include "examine/variants.h"

typedef struct {
    Examination exam;
    Dispute dispute;
    ValueEvidence evidence;
    /* Variants of the launch run on this driver. It is the reference, or else another driver that
     * gets through the launch, or else the suspect. It is NULL if none does. */
    const PlayerDriver *control;
    Contents baseline; /* The launch gives this on the control by itself. */
    /* Once guard zones have been tried, the baseline and the variants have them, full of zeros.
     * What a read outside a buffer happens to find then cannot pass for another effect. */
    PlayerOptions options;
    const Excerpt *played; /* If not NULL, the expected values are from a play of this. */
    bool has_checked_steadiness, has_checked_guards;
    Words agreeing; /* These are the names of those that give the expected values. */
    Movement scatter;
    const char *stray_write;
    /* For each kind of fault, this says which test points to it, or is NULL. */
    const char *signs[FAULT_ROUNDING + 1];
    const char *repeats; /* This says what the suspect gave by itself, or is NULL. */
} ValueTrial;

ValueTrial trial_of(Examination exam, Contents expected, Contents actual);
/* Makes the experiments below as far as they are needed. There must be a disputed element. */
Conclusion run_trial(ValueTrial *trial);

/* The experiments after these two are made only if there is a control. */
void repeat_on_suspect(ValueTrial *trial);
void repeat_on_control(ValueTrial *trial);

void try_reversed_order(ValueTrial *trial);
void try_group_sizes(ValueTrial *trial);
void try_guard_zones(ValueTrial *trial);
void try_other_leftovers(ValueTrial *trial);
/* This follows each experiment on the control. */
void check_control_is_steady(ValueTrial *trial);
void try_buffer_flags(ValueTrial *trial);

void try_other_rounding(ValueTrial *trial);
void try_precise_functions(ValueTrial *trial);
void note_what_is_left_to_driver(ValueTrial *trial);

/* This is a GroupFinder, whose context is the trial. */
bool find_disputed_groups(void *context, const Excerpt *excerpt, uint64_t most, GroupBox *box);
void try_one_work_item(ValueTrial *trial);

void ask_simulator(ValueTrial *trial);
void ask_witnesses(ValueTrial *trial);

/* Gives words such as "CAUSE changes the same values on pocl.icd". */
const char *effect_sentence(const ValueTrial *trial, const char *cause, Effect effect);
