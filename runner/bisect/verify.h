/* Tests an answer with new trials. The trials that led to it are no evidence for it, because any
 * search through random failures ends at a failure next to a pass. */
#pragma once

#include "bisect/trials.h"

/* The claim is that `failing` fails and that none of `working` does. Each working command lacks one
 * blamed part. There are none if the app itself is blamed. */
typedef struct {
    Words failing;
    LIST(Words) working;
    Words fullest; /* If the claim holds, this is tried as the fullest working command. */
} Claim;

typedef struct {
    enum {
        CLAIM_UNTESTED,
        CLAIM_HOLDS,
        CLAIM_WORKING_FAILED, /* A lucky pass has misled the search. */
        CLAIM_FAILS_TOO_RARELY,
        CLAIM_FAILS_IN_SEVERAL_WAYS, /* This one is never the last word. */
        CLAIM_APP_ALSO_PASSES
    } conclusion;
    RunCount failing, working; /* The second counts all the working commands together. */
    bool counts_any_failure;   /* Otherwise only failures like the first one count. */
    double chance;             /* A claim that holds is wrong with at most this chance. */
} Verification;

Verification verify_claim(Trials *trials, const Claim *claim);
