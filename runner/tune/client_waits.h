/* Tells how the client's GPU apps wait now, and writes the drop-in that makes them sleep. */
#pragma once

#include "tune/findings.h"

#define DROP_IN_FILE "gpu-wait.conf"

/* Gives true if the service of the task's own client has the variables for its waits to sleep. */
bool client_sleeps(Arena *arena, const Task *task);
/* Adds the steps that give the client the waits of the best setting, unless it has them. */
bool advise_on_waits(Arena *arena, TuneFindings *findings, Error *error);
