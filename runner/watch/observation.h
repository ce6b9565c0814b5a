/* An observation is what was seen while the app ran. It states facts and judges nothing. */
#pragma once

#include "base/answer.h"
#include "gpu/gpu.h"
#include "inspect/cpu_profile.h"
#include "inspect/diagnosis.h"
#include "inspect/reason.h"
#include "protocol/protocol.h"
#include "runtime/runtime.h"
#include "watch/checkpoint_log.h"
#include "watch/child_exits.h"
#include "watch/history.h"
#include "watch/sporadic_log.h"

typedef enum {
    PHASE_LAUNCH,  /* The tool has not started the app. */
    PHASE_STARTUP, /* The app has not initialised BOINC. */
    PHASE_RUNNING,
    PHASE_EXIT, /* The app has finished, but its process is still there. */
    PHASE_TOOL  /* The app is gone, but the tool is not. */
} Phase;

typedef enum {
    ENDED_BY_ITSELF,
    ENDED_AT_STOP_POINT,
    ENDED_AT_TIMEOUT,
    ENDED_AT_HANG,
    ENDED_BY_INTERRUPT,
    ENDED_UNWATCHED /* Someone else ran the app, and only its files are left. */
} Ending;

/* At a time-out, an app that made progress this recently is slow and not stuck. */
enum { SLOW_NOT_STUCK_SECONDS = 3 };

/* Within one start, a tool may launch the app several times. Each of those is one of its passes. */
typedef struct {
    unsigned count;
    unsigned fresh_slots;      /* So many of the later launches were given a fresh slot. */
    bool pass_was_unfinished;  /* A launch before the last ended without boinc_finish. */
    bool program_never_opened; /* Nothing opened the app's file, so it certainly did not run. */
    const char *directory;     /* The app ran here and not in its slot, or it is NULL. */
    Words injected;            /* The tool added these variables to the app's environment. */
} Launches;

/* This is the state of things when we cut a start short. */
typedef struct {
    double reached_at;
    /* The rest is filled in only for a hang or a time-out. */
    Phase phase;
    double quiet_for; /* The app had made no progress in that phase for so many seconds. */
    /* These two come from the log as it was then. Ending the app may make it crash or complain. */
    bool log_reported_crash;
    Reason last_words;
    bool app_left_processes; /* A tracer rightly waits for those. */
    const Diagnosis *diagnosis;
} LimitFacts;

/* This is what happened at the stop point. */
typedef struct {
    bool was_abandoned; /* We ended the app at once, without waiting for progress. */
    bool was_advancing;
    /* These two are for an app that had never reported a higher fraction done. The first may be
     * NULL. */
    const char *sign_of_work;
    bool was_busy;
    bool only_wrote;      /* That sign is no more than a file that changed. */
    double quiet_for;     /* It counts from the app's last advance, or else from its launch. */
    const char *stuck_at; /* A sentence says where an app that was not advancing was. */
    bool asked_to_quit, ignored_quit, needed_sigkill;
} StopFacts;

/* A start lasts from launching the app, or the tool around it, until all their processes are gone.
 */
typedef struct {
    Launches launches;
    bool attached;
    double startup_seconds;
    double app_gone_at; /* It is on the monotonic clock. */
    Ending ending;
    LimitFacts limit;
    StopFacts stop;
    Exit app_exit;  /* With several launches, this is the first exit that was not 0. */
    Exit tool_exit; /* It is unknown also if the tool replaced itself with the app. */
    RuntimeEnd runtime_end;
    ChildExits child_exits;                          /* They are noted only for a wrapper. */
    bool app_signalled, tool_signalled, tool_killed; /* These say what we did to them. */
} AppStart;

/* These are signs that the app does the same work over and over. */
typedef struct {
    unsigned falls; /* The fraction done went back so many times. */
    bool fraction_circles, fraction_is_invalid, output_regrows;
} Circles;

/* This is how far the work got over all starts. */
typedef struct {
    unsigned advances;     /* The work was seen to go forward so many times. */
    double fraction_done;  /* This is the highest so far. */
    double first_fraction; /* This is the first that was above 0. */
    /* The app reported those two at these times on the `active` clock. */
    double fraction_done_at, first_fraction_at;
    double zero_fraction_at; /* It first reported 0 then, or this is 0 if it never did. */
    double lowest_fraction;  /* This is the lowest that was above 0. */
    off_t log_left_behind;   /* The fraction has risen since stderr.txt had this size. */
    double longest_quiet;    /* This is the longest pause after which progress came again. */
    Circles circles;
    unsigned checkpoints; /* The app reported so many in this run. */
    Checkpoint last_checkpoint;
    bool wrote_state; /* The app changed an output, or a file in its slot that is no log. */
} WorkDone;

typedef struct {
    double began_at; /* It is on the monotonic clock. */
    double wall;
    /* This is the wall time less the time for which we were stopped ourselves. Limits use it. */
    double active;
} RunTimes;

typedef struct {
    double user_seconds, system_seconds; /* They cover all processes, including the tool's. */
    double peak_memory_bytes;            /* It is that of the largest process. */
    double peak_disk_bytes;              /* This covers the slot and the outputs. */
    History history;
    const CpuProfile *cpu_profile;
    /* These two are kept up to date while the app sleeps in boinc_finish. */
    double resident_bytes;
    bool gpu_has_room;
} ResourceUse;

/* These processes were still there when the app and the tool had gone. Each name may be NULL. */
typedef struct {
    const char *writer, *output; /* We killed this process while it had this output open. */
    const char *busy;            /* We killed this process while it could still have written. */
    bool wrote_late;             /* An output changed after the app's end. */
} Orphans;

/* These link files, and these files behind them, were opened. Both go by logical name. */
typedef struct {
    Words links, targets;
} OpenedLinks;

/* These are looked up only after the run, because they take time or matter only for a failure. */
typedef struct {
    Answer report_holds_work;     /* The tool itself says whether its report holds kernels. */
    const char *startup_obstacle; /* It says what the app lacks in order to start, or is NULL. */
    const struct DriverFindings *drivers; /* It is NULL unless the app may use a GPU driver. */
    const struct PlayFindings *play;      /* It is NULL unless the app is the player. */
} LaterFindings;

typedef struct Observation {
    const Protocol *protocol;
    const char *stdout_path; /* It is NULL unless the app's standard output is kept. */
    LIST(AppStart) starts;   /* There is one, and one more for each restart. */
    WorkDone work;
    CheckpointLog checkpoints;
    SporadicLog sporadic;
    RunTimes time;
    ResourceUse use;
    Orphans orphans;
    OpenedLinks opened;
    const GpuFacts *gpu;
    struct DisturbanceLog *disturbed; /* It is NULL unless the run had a plan of disturbances. */
    struct PayloadFacts *payload;     /* It is NULL unless the app only manages a container. */
    LaterFindings later;
    Words warnings;
    Words stalls; /* Each describes a stall that was suspected during the run. */
} Observation;

/* This is the start that is being watched, and afterwards the one that the verdict is about. */
AppStart *last_start(const Observation *observation);
unsigned restart_count(const Observation *observation);
/* Estimates how many seconds the whole task takes at this run's speed, or gives NAN. */
double estimated_seconds(const Observation *observation, const Task *task);
/* Gives the app's exit if that is known, and otherwise the tool's. */
Exit app_or_tool_exit(const AppStart *start);
const char *phase_word(Phase phase);
/* Gives NULL unless the start is known to have ended with a status that the protocol lists. */
const ListedExit *listed_exit_of(const Protocol *protocol, const AppStart *start);
/* Gives true if the last start has shown that it finished the task. */
bool last_start_has_finished(const Observation *observation, const Slot *slot);
