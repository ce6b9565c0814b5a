/* This is what the steps of `explain` have learnt so far. */
#pragma once

#include "explain/steps.h"

typedef struct {
    Inquiry *inquiry;
    LiveApp *app;
    double stall_seconds;
    FreePlay play;
    Lead lead;
    Passed passed;
    /* Two plays read back different values, and yet no command differed when it was looked for. */
    bool has_unexplained_difference;
    /* In this read the app got values that no play gives, so its later calls prove nothing. */
    EntryNumber misled_at;
    const char *without_effect; /* This was found, but leaves the results alone. It may be NULL. */
    Words remarks; /* These sentences tell of undefined behaviour that blames nobody. */
    bool has_asked;
    Answer goes_wrong; /* This is valid once `has_asked` is set. */
} Steps;

static inline bool recorded_run_failed(const Steps *steps)
{
    const char *verdict = recording_facts(steps->inquiry->recording)->verdict;
    return text_equal(verdict, verdict_word(VERDICT_FAIL)) ||
           text_equal(verdict, verdict_word(VERDICT_HANG));
}

static inline bool can_play(const Steps *steps)
{
    return steps->play.stops[TESTED].ending != PLAY_CANNOT;
}

/* This is in no_lead.c. */
Diagnosed conclude_without_lead(const Steps *steps);
