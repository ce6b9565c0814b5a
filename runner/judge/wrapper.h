/* Says what happened to a wrapper's children. */
#pragma once

#include "judge/assessment.h"

/* Gives true if the task or the banner in stderr.txt shows a wrapper. Only then does the exit code
 * 195 mean that a child failed. */
bool ran_wrapper(const Assessment *assessment);
/* Call this after the other checks. */
void check_wrapper(Assessment *assessment);
