/* This is what `explain` does and says in another way for each API. The order of its steps is in
 * steps.c. */
#pragma once

#include "explain/explain.h"
#include "explain/search.h"
#include "inquiry/live.h"

typedef struct {
    /* This comes before the app is run, and fails for drivers that cannot serve. */
    bool (*check_request)(Inquiry *inquiry, const ExplainRequest *request, Error *error);
    /* This comes once the recording is open. `app` is NULL if there is only a recording. */
    bool (*find_drivers)(Inquiry *inquiry, const ExplainRequest *request, const LiveApp *app,
                         Error *error);
    /* Gives the reference that is tried when no other driver serves, or NULL. */
    const PlayerDriver *(*last_reference)(Inquiry *inquiry);
    /* Gives the reference, unless that cannot stand for a second driver. */
    const PlayerDriver *(*second_driver)(const Inquiry *inquiry);
    bool (*is_own_reference)(const Inquiry *inquiry);

    /* These are as their OpenCL twins in search.h. */
    bool (*search_differences)(Inquiry *inquiry, const FreePlay *play, Lead *lead, Passed *passed,
                               Error *error);
    bool (*examine_stop)(Inquiry *inquiry, const Side *side, const PlayStop *stop, Lead *lead,
                         Error *error);
    bool (*trace_failed_call)(Inquiry *inquiry, EntryNumber entry, Lead *lead, Error *error);
    bool (*search_unwritten_memory)(Inquiry *inquiry, Lead *lead, const char **doubt, Error *error);
    bool (*search_earlier_overrun)(Inquiry *inquiry, EntryNumber last, Lead *lead, Error *error);
    /* Gives true if an earlier write outside a buffer may be behind the lead. */
    bool (*may_follow_overrun)(Inquiry *inquiry, Lead *lead);
    /* It succeeds without making the folder if the lead has nothing to reproduce. */
    bool (*write_reproducer)(Inquiry *inquiry, Lead *lead, const char *folder, Error *error);

    const char *reproducer_command, *second_driver_advice;
    const char *threads, *in_a_group; /* These head the page's columns of sizes. */
} ApiRow;

const ApiRow *row_of(const Inquiry *inquiry);
const ApiRow *row_of_recording(const Recording *recording);
