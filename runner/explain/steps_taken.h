/* This is what the steps of `explain` have learnt so far. */
#pragma once

#include "explain/api_row.h"
#include "explain/steps.h"

/* A card that goes wrong by chance may be right in any one play. */
enum { MOST_PLAYS = 4 };

typedef struct {
    Inquiry *inquiry;
    LiveApp *app;
    double stall_seconds;
    FreePlay play;
    Lead lead;
    /* This difference does not explain why the task fails, so it is the answer only if nothing else
     * is found. */
    Lead aside;
    Passed passed;
    /* Each is NULL, or a sentence on something that went wrong and led to no launch. The second
     * does not count if the task's results agree. */
    const char *doubt, *slight_doubt;
    /* In this read the app got values that no play gives, so its later calls prove nothing. */
    EntryNumber misled_at;
    const char *without_effect; /* This was found, but leaves the results alone. It may be NULL. */
    Words remarks;           /* These sentences tell of undefined behaviour that blames nobody. */
    bool rounds_as_recorded; /* The suspect's play differs from the recording only by rounding. */
    bool has_played_again;
    /* Plays with fills and guard zones read back other values than those before them. */
    bool later_plays_differ;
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

/* These are in steps.c. The second takes away a lead that does not change the task's results. */
bool ask_if_task_goes_wrong(Steps *steps, Error *error);
bool drop_if_results_agree(Steps *steps, Error *error);
void drop_for_lack_of_effect(Steps *steps);
bool find_wrong_value(Steps *steps, Error *error);
bool play_again(Steps *steps, Error *error);

/* These are in cuda_steps.c. */
bool compare_with_recording(Steps *steps, Error *error);
bool find_by_checksums(Steps *steps, Error *error);
bool find_cuda_stop(Steps *steps, Error *error);
bool find_wrong_cuda_value(Steps *steps, Error *error);
bool find_cuda_memory_fault(Steps *steps, Error *error);
bool find_late_difference(Steps *steps, Error *error);
bool find_unrepeated_failure(Steps *steps, Error *error);
bool note_cuda_limits(Steps *steps, Error *error);

/* These are in differing_plays.c. The first searches until the difference between two plays has led
 * to a command or proved harmless. */
bool trace_difference(Steps *steps, const FreePlay *play, Passed *passed, Error *error);
bool may_affect_app(const Steps *steps, const FreePlay *play);
bool find_miscompilation(Steps *steps, Error *error);

/* These are in stopped_task.c. */
void set_lead_aside(Steps *steps);
bool find_stop(Steps *steps, Error *error);
void mention_lead_set_aside(Steps *steps);

/* These are in no_lead.c. The first gives true if rounding was found, and may be all there is to
 * the way that the task ends. */
bool rounding_may_suffice(const Steps *steps);
/* Gives true if what the suspect's play reads back is not as recorded, and the differences between
 * the drivers cannot be the reason. */
bool is_unlike_recording(const Steps *steps, bool drivers_differ);
Diagnosed conclude_without_lead(const Steps *steps);
