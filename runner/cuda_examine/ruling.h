/* Decides whose fault a CUDA launch or call is, from what the experiments on it showed. A member of
 * the evidence is zero until its experiment has been made, and what was not made never speaks for
 * anyone. */
#pragma once

#include "examine/decision.h"

/* This is what one of compute-sanitizer's tools said. It is unclear if the launch did not get
 * through, or a report is about another kernel or may come from moving the buffers. */
typedef enum { NOT_CHECKED, CHECK_CLEAN, CHECK_UNCLEAR, CHECK_REPORTS } Checked;

typedef struct {
    Checked memcheck;
    bool reports_write;
    Answer writes_outside, reads_outside; /* The second is YES if that changes the values. */
    bool is_doubtful; /* Something went wrong that may come from moving the buffers. */
} Bounds;

/* These are the tests of the kernel itself. They are made on an independent witness if there is
 * one, and otherwise on the suspect. */
typedef struct {
    bool is_compiled; /* The driver compiled the kernel, and may have brought a fault into it. */
    Bounds bounds;
    bool tried_ptx;
    Bounds from_ptx; /* This is at -O0 if the driver compiled the kernel. */
    Checked races;   /* This is from racecheck and synccheck together. */
} KernelTests;

typedef struct {
    FaultKind kind;
    bool runs_kernel;
    /* These say how it ends by itself. The last is the suspect with a build from PTX. */
    RunEnd suspect, independent, from_ptx;
    bool fails_again;    /* Another play on the suspect stops at the same call. */
    bool witness_plays;  /* A play on the witness that gets through it alone does so too. */
    bool passed_for_app; /* The recorded run got through it. */
    bool ends_process;   /* The player crashed, which no kernel can bring about. */
    bool is_invalid, is_beyond_limits, is_slow, may_wait;
    KernelTests tests;
} StopEvidence;

typedef enum { WITNESS_NONE, WITNESS_PTX, WITNESS_CHECKSUMS, WITNESS_INDEPENDENT } Witness;

typedef struct {
    Witness witness;
    bool is_same_card, is_same_model;
    bool is_same_code; /* Correct runs on both sides must agree to the last bit. */
    bool uses_atomics, may_use_atomics, may_use_reals, may_use_shared_memory;
    /* Without a witness, the second is about another process on the suspect. */
    Repeats suspect, on_witness;
    bool varies_mostly;     /* At least a quarter of the repeats differ, wherever any does. */
    bool is_right_alone;    /* The suspect's usual outcome by itself is the witness's. */
    bool recurs;            /* Two more plays on the suspect give the same wrong values. */
    bool witness_outlasts;  /* It is steady for many times the repeats that the suspect took. */
    bool is_last_digits;    /* The values differ only as rounding makes them. */
    bool is_one_bit;        /* Each outcome that differs does so in a single bit. */
    bool is_low_bit;        /* That is one of the lowest, which a count that is off changes too. */
    bool depends_on_timing; /* A launch that is steady gives other values under the sanitizer. */
    bool ptx_sides_with_witness, inputs_may_differ;
    bool recording_sides_with_witness, recording_sides_with_suspect, task_goes_wrong;
    bool card_flips_bits; /* This is from `flips_prove_card`. */
    KernelTests tests;
} DifferenceEvidence;

typedef enum {
    APP_LEAVES_BUFFERS,
    APP_RACES,
    APP_CALL_IS_INVALID,
    APP_FAILS_EVERYWHERE,

    DRIVER_FAILS_ALONE,
    DRIVER_MISCOMPILES,
    DRIVER_IS_UNSTABLE,

    HARMLESS_ATOMICS,
    HARMLESS_OTHER_BUILD,
    HARMLESS_WHEN_IN_PLACE,

    UNSURE_NOT_CHECKED,
    UNSURE_REPORT,
    UNSURE_OTHER_BUILD,
    UNSURE_NO_WITNESS,
    UNSURE_WITNESSES_SPLIT,
    UNSURE_REFERENCE,
    UNSURE_LIMITS,
    UNSURE_SLOW,
    UNSURE_WAITS,
    UNSURE_CHANCE,
    UNSURE_VARIES,
    UNSURE_OTHER_MODEL,
    UNSURE_INPUTS,
    BASIS_COUNT
} Basis;

typedef struct {
    Basis basis;
    FaultKind kind;
} Ruling;

Ruling rule_on_stop(const StopEvidence *evidence);
Ruling rule_on_difference(const DifferenceEvidence *evidence);
/* This is for a launch that gave other values with other bytes in its guard zones. */
Ruling rule_on_guard_fills(const KernelTests *tests);

Blame blame_of(Basis basis);
bool is_harmless(Basis basis);
/* This is in open_questions.c. It says what would decide, or gives NULL if nothing is left open. */
const char *what_would_rule(Basis basis);

bool shows_invalid_access(const Bounds *bounds);
bool shows_write_outside(const Bounds *bounds);
/* Gives true if no race explains these flips: there are three at unrelated places, and they are in
 * two kernels, or in memory that their kernel does not write. */
bool flips_prove_card(BitFlips flips);
