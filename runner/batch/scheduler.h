/* Runs a batch on this host, with as many jobs at once as the host has room for. */
#pragma once

#include "batch/plan.h"

/* Ctrl-C is no failure here. It leaves jobs that are not done. */
bool run_batch(Arena *arena, BatchPlan *plan, Batch *batch, Error *error);
