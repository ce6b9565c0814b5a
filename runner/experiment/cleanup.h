/* Removes what an experiment does not need from the run directories of its trials. */
#pragma once

#include "report/report.h"

#include <time.h>

/* Removes what a run left in its directory, and then the directory if that leaves it empty. The
 * caller must have proof that the run was ours. */
void remove_run(const char *path);
/* Takes the directory's mark as that proof. */
void remove_run_if_ours(const char *path);
/* Removes the copies of the inputs, which can be large, and rerun.sh, which needs them. */
void remove_run_inputs(const char *path);
/* Leaves only the reports and the mark. */
void remove_all_but_reports(const char *path);
/* A report that the tool wrote to a path of the user's choice would be in the next trial's way, so
 * this moves it into the run directory. `start` is the trial's start by CLOCK_REALTIME_COARSE, the
 * clock of file times. */
void move_tool_reports_into_run(const ToolPlan *tool, struct timespec start);
