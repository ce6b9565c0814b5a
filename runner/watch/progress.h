/* Works out which phase a start is in, and how long it has gone without progress. */
#pragma once

#include "tool/plan.h"
#include "watch/file_progress.h"
#include "watch/status.h"
#include "watch/tracker.h"

/* Times are on the observation's `active` clock. */
typedef struct {
    const Tracker *tracker;
    StatusReader *status;
    GpuWatch *gpu;
    Observation *observation;
    AppStart *start;

    FileProgress files;
    double next_file_look;
    unsigned file_changes, passes;
    /* These are for an app that reports no progress. The first is for a log line with new words,
     * and the second for any lesser change. */
    double wrote_new_at, counted_at, kernels_ended_at;
    /* This is the last change in the app's own files since its last checkpoint. */
    FileChange state_change;
    bool checkpoint_has_files;
    /* stderr.txt had these sizes at the last look, and at the look before the fraction last rose.
     */
    off_t log_bytes, log_bytes_before_rise;
    long app_bytes_written;
    double tool_wrote_at;
    double finishing_until;
    bool has_told_of_endless_run;
    Phase phase;
    double began_at, app_started_at, initialised_at, last_progress_at;

    /* An advance is progress that shows work for certain, unlike a line in a log. */
    unsigned advances;
    bool fraction_has_advanced;
    double advanced_at, advance_gaps[2]; /* The gaps are those before the last two advances. */
} Progress;

/* Call this before the launch. */
void progress_begin(Progress *progress);
/* Exchanges messages with the app and looks at the files. Without `thorough`, a slot with very
 * many files is looked at less often. */
void progress_update(Progress *progress, bool thorough);
double progress_quiet_for(const Progress *progress);
double seconds_until_quit_is_allowed(const Progress *progress);
