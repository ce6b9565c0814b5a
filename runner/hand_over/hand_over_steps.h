/* These are the steps of `hand_over`, which share one reproducer and improve it. */
#pragma once

#include "inquiry/explanation.h"
#include "reproducer/reproducer.h"

typedef struct HandOver {
    Inquiry *inquiry;
    Conclusion *conclusion;
    /* This driver gives the expected values. It is NULL if none is known to. */
    const PlayerDriver *good;
    Reproducer reproducer;
    /* A difference is the fault if it is at least of this kind. */
    ValueDifferenceKind least_difference;
    /* The reproducer shows the fault with this ending. For PLAY_OK, `actual` has the wrong values.
     */
    PlayEnding ending;
    int32_t status;
    Contents actual;
    /* This names the suspect's device and platform, or is NULL until the call has been tried. */
    const char *suspect_device;
    double range_part; /* The work-items that are left end this far into the range, from 0 to 1. */
    double stall_seconds;
    double deadline; /* No smaller case is tried after this time. */
    bool shows;      /* The reproducer has been seen to fail on the suspect. */
} HandOver;

typedef struct {
    Answer shows;   /* It is UNKNOWN if nothing could be tried. */
    ExcerptRun run; /* With wrong values, its only round has them. */
} Showing;

/* These are in hand_over_trials.c. */
PlayerOptions hand_over_options(const HandOver *hand);
/* Does on the suspect what the reproducer would do, for `seconds` at most unless that is 0. */
Showing try_on_suspect(Arena *arena, const HandOver *hand, const Reproducer *reproducer,
                       const PlayerOptions *options, double seconds);
/* Gives true if the fault is the one that the reproducer showed at first. */
bool shows_same_fault(const HandOver *hand, const Showing *showing);
/* Chooses `good`, fills in expected values that are missing, and stops the comparing of buffers on
 * which a good driver does not agree with itself. */
void settle_expected_values(HandOver *hand);
/* Makes the rules as strict as they must be for these contents to fail. */
void fit_rules(Reproducer *reproducer, Contents actual);
/* Copies those of the contents that are not the excerpt's own inputs. */
Contents contents_copy(Arena *arena, const Excerpt *excerpt, Contents contents);
void set_expected(Excerpt *excerpt, Contents contents);
bool has_time_to_shrink(const HandOver *hand);
/* Adds a sentence to the README, and if `is_in_summary`, to the summary too. */
PRINTF_LIKE(3) void add_note(HandOver *hand, bool is_in_summary, const char *format, ...);

/* This is in hand_over_app.c. It adds guard zones or fills that make an app's fault show, and gives
 * false if it finds none that do. */
bool expose_app_fault(HandOver *hand);
/* This is in hand_over_options.c. */
void find_option_that_matters(HandOver *hand);
/* These are in hand_over_range.c and hand_over_data.c. */
void shrink_range(HandOver *hand);
void shrink_data(HandOver *hand);

typedef enum { FEWER_GROUPS, SHORTER_BUFFERS, ZEROS } Reduction;

/* This is in hand_over_smaller.c. It makes the expected values of a smaller case anew, and adopts
 * it if it still shows the fault and has gained no undefined behaviour. */
bool adopt_smaller_case(HandOver *hand, Excerpt *excerpt, Reduction reduction);
