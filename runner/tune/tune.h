/* Searches for the best setting of one task, and writes the files that apply it. */
#pragma once

#include "tune/findings.h"

/* It also succeeds after an interrupt and for a task that fails, with that cause in the findings.
 */
bool tune(Arena *arena, const TuneRequest *request, Experiment *experiment, TuneFindings *findings,
          Error *error);
