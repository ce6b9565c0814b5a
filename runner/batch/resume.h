/* Decides what a batch keeps of an earlier invocation in its directory. */
#pragma once

#include "batch/plan.h"

/* Opens and starts the plan's experiment. It marks the jobs as done whose earlier result is still
 * valid, and removes the runs of the others. If the directory holds another batch, it fails and
 * changes nothing. */
bool start_or_resume_batch(Arena *arena, BatchPlan *plan, Batch *batch, Error *error);
