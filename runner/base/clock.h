#pragma once

#include "base/arena.h"

double monotonic_seconds(void);
/* This clock stands still while Ctrl-Z has stopped us, so it is the one for time limits. */
double running_seconds(void);
/* After the first of these, forks share the count of stopped time. The second adds to it, and may
 * be called in a signal handler. */
void clock_share_stops(void);
void clock_add_stop(double seconds);

void sleep_seconds(double seconds);
/* Formats a time for people: "0.4 s", "42 s", "3 min 05 s", "2 h 10 min". */
const char *duration_text(Arena *arena, double seconds);

/* Keeps more digits below two minutes, for figures that are compared: "46.0 ms", "2.03 s". */
const char *fine_duration_text(Arena *arena, double seconds);
