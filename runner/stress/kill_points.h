/* Finds, among the undisturbed run's file operations, those after which the app is to be killed. */
#pragma once

#include "stress/undisturbed.h"

typedef struct {
    FilePoint point;
    bool is_output;
    double share; /* For one that does not recur, the run had done this share of its time. */
} KillPoint;

typedef struct {
    LIST(KillPoint) recurring; /* These come with each checkpoint or between two, in this order. */
    LIST(KillPoint) single;    /* These come only seldom or at the end, the latest first. */
    size_t left_out;           /* So many of the recurring writes are not among them. */
} KillPoints;

/* Of one file's writes, at most `most_writes` are taken, evenly spread. */
KillPoints find_kill_points(Arena *arena, const Undisturbed *undisturbed, unsigned most_writes);
