/* Searches the plays of a CUDA recording. These are the twins of the functions in search.h. */
#pragma once

#include "cuda_examine/cuda_examine.h"
#include "explain/search.h"

/* This is in cuda_search.c. */
bool search_cuda_differences(Inquiry *inquiry, const FreePlay *play, Lead *lead, Passed *passed,
                             Error *error);

/* These are in cuda_memory_faults.c. The first tells whether its plays differ from each other, or
 * from a recording that the first play agreed with. */
bool search_cuda_memory_faults(Inquiry *inquiry, Lead *lead, const char **doubt, bool *plays_differ,
                               Error *error);
/* This is the part of that which needs no guard zones. */
bool search_cuda_fills(Inquiry *inquiry, Lead *lead, const char **doubt, Error *error);
bool search_earlier_cuda_overrun(Inquiry *inquiry, EntryNumber last, Lead *lead, Error *error);
bool launch_may_follow_overrun(Inquiry *inquiry, Lead *lead);

/* This is in cuda_fills.c. The play's sides differ only in what new buffers hold. It sets `doubt`
 * for a launch that seems to compute with that, and is not proven to. */
bool search_uninitialised_read(Inquiry *inquiry, const FreePlay *play, Lead *lead,
                               const char **doubt, Error *error);

/* This is in cuda_checksums.c. It finds the first launch after which a buffer does not have the
 * good host's checksum. */
bool search_by_checksums(Inquiry *inquiry, const FreePlay *play, Lead *lead, Error *error);

/* These are in cuda_failure.c. */
bool examine_cuda_play_stop(Inquiry *inquiry, const Side *side, const PlayStop *stop, Lead *lead,
                            Error *error);
bool trace_failed_cuda_call(Inquiry *inquiry, EntryNumber entry, Lead *lead, Error *error);
bool write_cuda_reproducer(Inquiry *inquiry, Lead *lead, const char *folder, Error *error);
/* Starts the player on that side, plays up to the launch `entry`, and takes it with its inputs for
 * as long as the inquiry lasts. It gives NULL if the play does not get so far. */
ExaminedLaunch *take_launch(Inquiry *inquiry, const Side *side, EntryNumber entry, Player *player);
Lead lead_of_launch(const ExaminedLaunch *launch, Conclusion conclusion);
