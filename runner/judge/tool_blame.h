/* Names the tool as the cause of a failure that it brought about. Call these after the checks of
 * the app. */
#pragma once

#include "judge/assessment.h"

/* Gives the check that best says how the app itself failed, or NULL. */
const Check *failure_of_app(const Assessment *assessment);
/* Call this if the report is missing. Gives true if the tool's refusal to work explains the run. */
bool blame_refusal(Assessment *assessment);
/* Explains a status that the tool put in place of the app's, because it found errors. */
void blame_findings(Assessment *assessment);
