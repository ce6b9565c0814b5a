/* One <setenv> in job.xml makes the variables that are listed there the child's whole environment.
 * Ours would be lost, so the wrapper is given a job that lists them too. */
#pragma once

#include "slot/slot.h"

/* The changed job lies in the private data directory, and only the slot's link leads to it. The
 * task's own job.xml stays as it was, for a capture and for a later replay. */
#define CHANGED_JOB_FILE "job_with_variables.xml"

/* `variables` are those by which the app's environment differs from ours. What the client itself
 * sets stays lost, as it does under the client. This may be called again with more variables. */
bool job_pass_variables(Arena *arena, const Slot *slot, Words variables, Error *error);
/* Points the slot's job.xml at the changed job, if there is one. */
bool job_link_changed(Arena *arena, const Slot *slot, Error *error);
