/* Decides whose fault a call is, from what the experiments on it showed. A member of the evidence
 * is zero until its experiment has been made, and what was not made never speaks for anyone. */
#pragma once

#include "base/answer.h"
#include "inquiry/explanation.h"

/* This says how many of the differing values an experiment changed about as much. */
typedef enum { NOT_TRIED, CHANGES_NONE, CHANGES_SOME, CHANGES_MOST } Effect;

/* This says what the suspect did when it was given the call by itself, several times. */
typedef enum { NOT_REPEATED, AS_IN_PLAY, SOMETIMES_OTHERWISE, NEVER_AS_IN_PLAY } Repeats;

typedef enum { NOT_SIMULATED, SIMULATED_IN_PART, SIMULATED_WHOLE } Coverage;

/* This says what the gravest of Oclgrind's reports has to do with what went wrong. */
typedef enum { NO_REPORT, REPORT_UNRELATED, REPORT_MAY_BEAR, REPORT_BEARS } Bearing;

typedef struct {
    Coverage coverage;
    Bearing bearing;
    FaultKind kind;
} Simulated;

typedef struct {
    bool has_reference, uses_atomics, uses_reals, uses_local_memory;
    /* The kernel leaves something to the driver that no witness need do in the same way. */
    bool is_driver_specific;
    bool is_branch_in_doubt; /* The lines that only the suspect compiles may be the cause. */
    bool is_off_by_one; /* Each differing value is an integer that is 1 away, as rounding leaves it.
                         */
    Repeats suspect;
    Answer reference_repeats; /* By itself, the launch gives what it gave in the play. */
    /* These are measured on the control, which is the reference if there is one. */
    Effect repeating, reversing, group_size, guard_fill, leftovers, nudging;
    bool control_is_suspect;
    /* With nothing changed, the control gives other disputed values in another process. Only
     * `guard_fill` still counts then, since it has a baseline of its own. */
    bool control_is_unsteady;
    bool is_wrong_without_others; /* One work-item by itself shows the fault. */
    bool writes_outside, write_may_reach, flags_matter;
    Simulated simulated;
    unsigned for_reference, for_suspect; /* These count the witnesses. */
    Effect scatter;                      /* This is that of the witnesses that side with neither. */
} ValueEvidence;

typedef enum { RUN_NOT_MADE, RUN_PASSES, RUN_FAILS } RunEnd;

typedef struct {
    FaultKind kind;
    RunEnd suspect;         /* This is how the call ends there by itself. */
    unsigned passes, fails; /* These count the other drivers, and Oclgrind if it decides. */
    bool is_launch, uses_local_memory;
    bool is_invalid;           /* The specification forbids the call. */
    bool leaves_buffer;        /* A driver other than the suspect saw it write outside. */
    bool is_beyond_claims;     /* It needs more than the suspect says that it has. */
    bool is_line_in_doubt;     /* The other compilers do not vouch for the rejected line. */
    bool may_depend_on_others; /* The error may be about something that the excerpt lacks. */
    bool passed_in_recording; /* It got through in a good run, on no driver that `passes` counts. */
    bool is_branch_in_doubt;
    bool is_slow, may_be_slow, may_wait;
    Simulated simulated;
} FailureEvidence;

typedef enum {
    BECAUSE_OF_REPORT,
    BECAUSE_OF_STRAY_WRITE,
    BECAUSE_OF_STRAY_READ,
    BECAUSE_OF_LEFTOVERS,
    BECAUSE_OF_FLAGS,
    BECAUSE_OF_RACE,
    BECAUSE_OF_INVALID_CALL,
    BECAUSE_ALL_FAIL,

    BECAUSE_OF_ORDER,
    BECAUSE_OF_GROUP_SIZE,
    BECAUSE_OF_ROUNDING,

    BECAUSE_UNSTABLE,
    BECAUSE_OF_WITNESS,

    OPEN_REFERENCE_WRONG,
    OPEN_REPORT,
    OPEN_APP_NOT_CLEAN,
    OPEN_NOT_TESTED,
    OPEN_NOT_SIMULATED,
    OPEN_PARTLY_ROUNDING,
    OPEN_DRIVER_SPECIFIC,
    OPEN_OTHER_BRANCH,
    OPEN_NO_WITNESS,
    OPEN_WITNESSES_SPLIT,
    OPEN_BEYOND_CLAIMS,
    OPEN_LINE_IN_DOUBT,
    OPEN_OTHER_CALLS,
    OPEN_SLOW,
    OPEN_MAY_WAIT,
    GROUND_COUNT
} Ground;

typedef struct {
    Ground ground;
    Blame blame;
    FaultKind kind;
    bool is_harmless;
} Decision;

Decision decide_difference(const ValueEvidence *evidence);
Decision decide_failure(const FailureEvidence *evidence);
/* Gives a sentence that says what would decide, or NULL if the ground leaves nothing open. */
const char *what_would_settle(Ground ground);
