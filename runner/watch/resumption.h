/* Works out from an app's reports of its progress whether it went on from its checkpoint.
 *
 * Reports are counted, and no speeds are compared, since a busy host changes those. An app that
 * starts over must climb again through the fractions that it reported before its checkpoint. */
#pragma once

#include "watch/disturbed.h"

typedef enum {
    RESUMPTION_UNKNOWN,
    RESUMPTION_NOTHING_SAVED, /* The app had reported no checkpoint. */
    RESUMPTION_WENT_ON,
    RESUMPTION_WENT_BACK, /* It went on from an earlier point than its last checkpoint. */
    RESUMPTION_STARTED_OVER,
    /* Its fraction fell as if it had started over, but it finished far too soon for that. */
    RESUMPTION_COUNTED_AGAIN
} ResumptionKind;

typedef struct {
    ResumptionKind kind;
    double saved_fraction; /* The checkpoint was made at this fraction, or later. */
    double first_fraction; /* The app first reported this after the restart, or it is 0. */
} Resumption;

/* This is what followed a restart, beside the undisturbed task. */
typedef struct {
    /* It is 0 if it is not known, or if the last start did not finish the task. */
    unsigned whole_task_reports;
    double seconds; /* The run went on for so long. */
} Remainder;

/* `start` is the one that was stopped. */
Resumption resumption_after(StatusReports reports, unsigned start, Remainder remainder);
/* Gives the earliest report from which on a restart could be judged, or NULL. */
const StatusReport *first_telling_report(StatusReports reports);
/* These two are about the present moment of a run that goes on. */
bool restart_could_be_judged(StatusReports reports);
bool is_behind_checkpoint(StatusReports reports);
