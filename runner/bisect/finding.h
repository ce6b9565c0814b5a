/* The kinds of search, and the steps that they share. A finding means nothing if the trials were
 * aborted meanwhile. */
#pragma once

#include "bisect/command_parts.h"
#include "bisect/verify.h"

#define NUMBER_PLACEHOLDER "{n}"

typedef struct {
    Words culprit;              /* This is empty if none could be named. */
    const char *reason;         /* This sentence explains the culprit, or why there is none. */
    Words injected;             /* These variables of the tool cause the failure by themselves. */
    Words failing_without_tool; /* This command shows that they do. */
    Words failing;              /* This is the smallest command that fails. */
    Words working;              /* This is the fullest command that works, if one was found. */
    bool working_ran_to_end;
    const char *own_reason; /* If no part is to blame, this is what the failing run said. */
    const char *next_step;  /* It is NULL if there is no better advice than the working command. */
    Words notes;
    Boundary boundary;                   /* A search along an order ended here. */
    Verification verification;           /* This is of the last answer, whether or not it held. */
    const struct ServiceAnswer *service; /* It is NULL unless the culprit lies in a service. */
    const Trials *trials;
    const char *directory;
} Finding;

/* A search goes between two indices of `values`, which it gives to `option`. If there is no option,
 * it goes between two numbers for the NUMBER_PLACEHOLDER in the command. */
typedef struct {
    const char *option;
    Words values;
    Boundary ends;
} Series;

Finding bisect_parts(Trials *trials, const SplitCommand *command);
Finding bisect_ordered(Trials *trials, Words command, Series series);

/* Returns false if there is nothing to search for. It then sets `finding->reason` if the command
 * works, and aborts the trials if it cannot be run. */
bool confirm_failure(Trials *trials, Words command, const char *description, Finding *finding);

/* Returns what the user should do about a trial of `command` that did not pass. */
const char *advice_of_trial(Arena *arena, const TrialResult *result, Words command);

/* Makes one search, and fills in the claim that is to be verified. It leaves `finding->culprit`
 * empty if it finds none. */
typedef void SearchOnce(Trials *trials, const void *context, Finding *finding, Claim *claim);

/* Repeats the search and its verification until an answer holds, or it is plain that none will. */
Finding find_verified_culprit(Trials *trials, SearchOnce *search, const void *context);
