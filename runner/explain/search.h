/* Searches the plays of a recording for the first call that goes wrong. */
#pragma once

#include "explain/free_play.h"
#include "inquiry/survey.h"
#include "recording/walk.h"

typedef struct {
    Conclusion conclusion; /* It has FAULT_NONE if nothing was found. */
    bool has_excerpt;
    Excerpt excerpt;
    /* For CUDA these take the excerpt's place. The second is NULL unless the call is a launch. */
    EntryNumber entry;
    const struct ExaminedLaunch *launch;
    bool counts_anyway; /* It stands even if the task's results agree. */
    bool inputs_differ; /* The launch stops with other inputs than it has on the reference. */
    bool has_no_reproducer;
} Lead;

/* Gives the call that goes wrong, or 0. */
static inline EntryNumber lead_entry(const Lead *lead)
{
    return lead->has_excerpt ? lead->excerpt.entry : lead->entry;
}

static inline bool is_lead(const Lead *lead)
{
    return lead->conclusion.kind != FAULT_NONE;
}

/* These are the differences that a search went past. */
typedef struct {
    uint64_t harmless, unexamined;
    bool is_on_one_card;   /* Both sides were the suspect's CUDA device and library. */
    const char *unreached; /* This tells of a fault that never reaches the app, or is NULL. */
    const char *stop;      /* This says why the search did not get to the end, or is NULL. */
    Conclusion rounding; /* This is about the first launch that rounds differently, if any does. */
    Lead of_reference; /* This is the first that reaches the app in which the reference looks wrong.
                        */
} Passed;

/* This is in search.c. It looks for a command that gives other values from the same
 * inputs, where that reaches the app. */
bool search_differences(Inquiry *inquiry, const FreePlay *play, Lead *lead, Passed *passed,
                        Error *error);

/* These are in memory_faults.c. The first plays on the suspect with guard zones, and with different
 * bytes in new buffers. It sets `doubt` if something goes wrong that leads to no launch. */
bool search_memory_faults(Inquiry *inquiry, Lead *lead, const char **doubt, Error *error);
/* Looks for a launch up to the entry `last` that writes outside its buffers. */
bool search_earlier_overrun(Inquiry *inquiry, EntryNumber last, Lead *lead, Error *error);

/* These are in failure.c. The first finds the call in which a side's play stopped. */
bool trace_stop(Inquiry *inquiry, Side side, PlayStop stop, Lead *lead, Error *error);
bool examine_stop(Inquiry *inquiry, const Side *side, const PlayStop *stop, Lead *lead,
                  Error *error);
Conclusion unrepeatable(Arena *arena, const Side *side, const PlayStop *stop);
PlayStop stop_of_failed_call(Arena *arena, const Entry *entry);
bool trace_failed_call(Inquiry *inquiry, EntryNumber entry, Lead *lead, Error *error);
/* Takes the walk's entry. A play that does not get so far leaves the lead without an excerpt. */
bool take_excerpt(Inquiry *inquiry, Player *player, const Walk *walk, Lead *lead, Error *error);

/* These are in first_launches.c. The first looks for undefined behaviour in the first launch of
 * each kernel. What it finds without an effect on the app is added to `remarks`, as sentences. */
bool search_first_launches(Inquiry *inquiry, Lead *lead, Words *remarks, Error *error);
/* Moves a fault of the app's to the first launch of its kernel, if that has it too. */
bool search_earlier_launch(Inquiry *inquiry, Lead *lead, Error *error);
