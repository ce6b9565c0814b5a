/* These are the experiments on a call that failed. Each adds to the evidence. */
#pragma once

#include "examine/examination.h"

typedef struct {
    Examination exam;
    const PlayStop *stop;
    FailureEvidence evidence;
    const PlayerDriver *control; /* This is the first other driver that gets through, or NULL. */
    Words passing, failing;      /* These are the names of the other drivers. */
    const char *log;             /* This is the suspect's build log, or "". */
    const char *limit;           /* The call exceeds this stated limit, or it is NULL. */
    PlayStop repeated;           /* This is how the call ended on the suspect by itself. */
    bool is_short;               /* Oclgrind got through all of the launch. */
} FailureTrial;

/* Gives RUN_FAILS only if the run fails in the same way as the call did. */
RunEnd end_of(const FailureTrial *trial, const ExcerptRun *run);
void test_kernel(FailureTrial *trial);
void tell_slow_from_stuck(FailureTrial *trial);

/* These two are for a call that the suspect refused. */
void check_call_against_api(FailureTrial *trial);
void check_rejected_source(FailureTrial *trial);
