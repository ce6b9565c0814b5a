/* The undisturbed run gives the results to compare with, and shows when and how the app saves. */
#pragma once

#include "stress/scenario.h"
#include "watch/disturbed.h"

typedef struct Undisturbed {
    Report report;
    const DisturbanceLog *log;
    bool is_window; /* It was stopped before its end. */
    unsigned checkpoints;
    bool can_resume; /* One of those came before the task's end. */
    double longest_checkpoint_gap;
} Undisturbed;

/* Gives the moment at which the undisturbed run had done this share of its time. */
Moment moment_at_share(const Undisturbed *undisturbed, double share);
/* Gives the share before which a restart could not be told from starting over. It is that of the
 * report `later_reports` after the first that would do. */
double earliest_telling_share(const Undisturbed *undisturbed, unsigned later_reports);
/* Gives the share that it had done at this time of the monotonic clock. */
double share_at_time(const Undisturbed *undisturbed, double at);
