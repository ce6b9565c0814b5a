/* This is the part of an observation that says what was done to the app, and what it did then.
 * Times are on the observation's `active` clock. */
#pragma once

#include "slot/slot.h"
#include "watch/disturbance.h"

/* This is one status message. An app that runs sends about one a second. */
typedef struct {
    double at;
    double fraction; /* It is 0 if the app gave none. */
    unsigned start;  /* It counts the restarts before it. */
    bool checkpointed;
    uint64_t state_digest; /* It is that of the app's files at this checkpoint, or 0. */
} StatusReport;
typedef LIST(StatusReport) StatusReports;

/* CPU use is in cores, and what was not measured is NAN. */
typedef struct {
    bool was_read;             /* The app took the request out of its mailbox. */
    bool stood_still;          /* It was then idle for as long as the suspension was to last. */
    double last_advance_after; /* It last got further so many seconds after the request. */
    double cpu_running, cpu_suspended, gpu_suspended;
    bool gpu_work_has_owner; /* The driver says which process keeps the GPU busy. */
    unsigned suspensions;    /* The app took so many, for throttling. */
} PauseFacts;

typedef struct {
    const Disturbance *what;
    unsigned start;
    double at, ended_at;
    double fraction;     /* The app had last reported this. */
    double stop_seconds; /* It took so long to exit, or to stand still. */
    double cpu_seconds;  /* The run had used so many when the app had gone. */
    bool logged_crash;   /* Its log shows a crash, though its exit status does not. */
    bool was_cut_short;  /* The app ended, and will not be started again. */
    bool was_ignored;    /* The app was still there at the limit, and was killed. */
    bool was_held;       /* It was suspended, so as not to finish before it missed its client. */
    bool has_moved;      /* After a move, it was seen with the other driver or on another card. */
    PointReached point;
    PauseFacts pause;
} Disturbed;

typedef struct DisturbanceLog {
    Arena *arena;
    const DisturbancePlan *plan;
    AppView view;
    LIST(Disturbed) made;
    StatusReports reports;
    bool is_checkpoint_unlogged;
    FileOperations operations;
    Words rewritten_outputs;    /* Their earlier content changed between two checkpoints. */
    Words grown_outputs;        /* They grew between two checkpoints, after a disturbance. */
    const char *mapped_file;    /* The app could change this file unseen, or it is NULL. */
    const char *tracer_problem; /* It says why no operation could be seen, or is NULL. */
    const char *kept_slot;      /* This is a copy of the slot as the last stop left it, or NULL. */
} DisturbanceLog;

void log_report(DisturbanceLog *log, StatusReport report);
