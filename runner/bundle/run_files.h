/* Copies the logs and the results of a failed run into a bug report. */
#pragma once

#include "bundle/bug_report.h"
#include "privacy/scrub.h"

/* Fills `target`. `scrubber` learns the secrets that the logs label, and notes what was cut short
 * or left out. */
bool copy_failed_run(Scrubber *scrubber, const Task *task, const BugReport *bug, const char *target,
                     Error *error);
