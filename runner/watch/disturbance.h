/* A disturbance is one thing that a client does to a task, with the moment at which to do it. It is
 * written as KIND[=VALUE]@MOMENT[:OPERATION:FILE[:NUMBER]]. */
#pragma once

#include "process/file_tracer.h"

#define DISTURB_OPTION "--disturb"
#define DEVICE_PREFIX "device:"
/* An app with an older API has no other way to miss its client than so long without a heartbeat. */
#define HEARTBEAT_SECONDS 30.0

typedef enum {
    DISTURB_QUIT,
    DISTURB_KILL,
    DISTURB_SUSPEND,
    DISTURB_THROTTLE,
    DISTURB_CLIENT_GONE,
    DISTURB_MOVE
} DisturbanceKind;

/* It comes when both are reached. The seconds count only the time in which the app could work. */
typedef struct {
    double fraction, seconds;
} Moment;

typedef struct {
    DisturbanceKind kind;
    Moment moment;
    /* For a quit or a kill, this is the wait after the next checkpoint. Otherwise it is the length
     * of a suspension, the CPU limit in percent, or the time that the app may take to miss its
     * client. It is NAN if it is not given. */
    double value;
    const char *target; /* A move goes to this OpenCL driver or device. */
    FilePoint point;    /* A kill may wait for this. */
} Disturbance;
typedef LIST(Disturbance) Disturbances;

typedef struct {
    Disturbances list;  /* They are made in this order. */
    bool is_open_ended; /* The task may end before all are made. */
    bool surveys;       /* The app's reports and file operations are kept even with no list. */
    bool digests_state; /* What the app has saved is noted at each checkpoint. */
    /* The undisturbed task sent so many status messages, or this is 0. */
    unsigned whole_task_reports;
    double whole_task_cpu_seconds;
    /* A stop point waits for the list. A disturbance that has been due for `patience` seconds is
     * then given up. A task that will end within `whole_task_seconds` is not stopped at all. */
    double patience, whole_task_seconds;
} DisturbancePlan;

bool disturbance_parse(Arena *arena, const char *text, Disturbance *disturbance, Error *error);
const char *disturbance_text(Arena *arena, const Disturbance *disturbance);
/* Gives true if the app is started again afterwards. */
bool disturbance_stops_app(const Disturbance *disturbance);
const char *operation_word(OperationKind kind);
