/* Judges a sporadic app, which idles by design. */
#pragma once

#include "judge/assessment.h"

/* This is for a run that --stop-after ended. It gives false, and adds no check, if the app is to be
 * judged as any other. */
bool check_sporadic_progress(Assessment *assessment);
void warn_of_sporadic(Assessment *assessment);
/* Gives the end of the summary of a run that was stopped early, or NULL for an ordinary app. */
const char *sporadic_how_far_text(const Assessment *assessment);
bool sporadic_ran_out_of_time(const Assessment *assessment);
bool sporadic_was_stopped_too_soon(const Assessment *assessment);
