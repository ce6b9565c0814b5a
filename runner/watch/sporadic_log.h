/* Keeps the turns of a sporadic app. A turn lasts from its asking to compute until it says that it
 * is idle again. Times are on the observation's `active` clock, and NAN if they never came. */
#pragma once

#include "protocol/sporadic.h"

enum { MOST_LISTED_TURNS = 100 };

typedef struct {
    unsigned number; /* It counts from 1. */
    double asked_at, let_at, ended_at;
    double cpu_seconds; /* It used so much once it was let. */
    bool has_computed;  /* It used the processor or the GPU, or it advanced. */
} SporadicTurn;

/* This is what one look found. The counts and the CPU time need only be right during a turn. */
typedef struct {
    double now;
    SporadicExchange exchange;
    double cpu_seconds;
    bool is_runnable, used_gpu;
    unsigned advances;
    long long log_bytes;
} SporadicLook;

/* This is what the app has done in its turn since it last counted as working. */
typedef struct {
    double seconds, cpu_seconds, runnable_seconds;
    bool used_gpu, has_logged;
} TurnActivity;

typedef struct {
    bool is_sporadic;
    bool has_spoken; /* The app has said that it is idle, or that it wants to compute. */
    bool is_in_turn;
    /* Once the list is full, each new turn replaces its last. */
    LIST(SporadicTurn) listed;
    unsigned asked, let, computed, completed; /* The last counts those that computed and ended. */
    double longest_turn, answered_at;
    SporadicLook last;
    TurnActivity activity;
} SporadicLog;

/* Gives true if the look shows that the app is not stuck: it answers while it idles or waits for
 * us, or it is both busy and writing to its log while it is let compute. */
bool sporadic_log_take(Arena *arena, SporadicLog *log, SporadicLook look);
/* Gives NULL between turns. */
const SporadicTurn *sporadic_current_turn(const SporadicLog *log);
/* Gives true if the app has answered after that time, and is now between turns. */
bool sporadic_idles_since(const SporadicLog *log, double time);
