/* Does to the app what a plan says, over all its starts. */
#pragma once

#include "watch/disturbed.h"
#include "watch/limits.h"
#include "watch/state_digest.h"

typedef struct {
    double at, seconds;
} CpuReading;

/* This is the state of the disturbance that is due or under way. */
typedef struct {
    double due_at;        /* It is 0 until the moment has come. */
    double checkpoint_at; /* The first checkpoint since then was reported, or it is 0. */
    bool is_armed;
    Disturbed *made; /* It is NULL until it has begun. */
    /* The rest is for those that suspend the app. */
    CpuReading earlier, latest, still_since;
    double busy_at, resume_at;
    uint64_t work_count;
    unsigned seconds_throttled;
    double allowance, cpu_seconds[2], wall_seconds[2]; /* The index says if the app is suspended. */
} Underway;

typedef struct Disturber {
    DisturbanceLog log;
    FileTracer *tracer; /* It is NULL unless the plan needs one. */
    StateDigests digests;
    bool has_surveyed_maps;
    size_t next;
    Underway underway;
    double worked_seconds, looked_at;
    /* The app had been seen on so many cards before the last move, or that offers these drivers. */
    unsigned cards_before_move;
    Words libraries_after_move;
    /* These are for the present start. */
    pid_t client; /* This process stands for a client that can die, or it is 0. */
    double attached_at, fraction_at_restart;
    bool is_suspended; /* This is what the app was last told. */
} Disturber;

struct Watch;

/* The result is NULL for a plan that asks for nothing. */
bool disturber_open(Arena *arena, const DisturbancePlan *plan, const Slot *slot,
                    const Protocol *protocol, Disturber **disturber, Error *error);
/* Call this before each start. It gives the pid of a client that can die, or 0 if none is needed.
 */
pid_t disturber_begin_start(Disturber *disturber);
double disturber_look_seconds(const Disturber *disturber);
/* Call this at each look. It gives true if every process of the start is to be killed now. */
bool disturber_look(struct Watch *watch);
/* Call this when all of a start has gone. It gives the disturbance after which the app is to be
 * started again, or NULL. */
const Disturbed *disturber_end_start(Disturber *disturber, const Slot *slot,
                                     const Observation *observation);
void disturber_conclude(Disturber *disturber);
/* Says why this cannot be done to such an app, or gives NULL. */
const char *disturbance_obstacle(DisturbanceKind kind, const Protocol *protocol, AppView view);
