/* Judges the payload of an app that only manages a container. The app's own word is not enough,
 * since it can finish with 0 although the payload has failed or has never run. */
#pragma once

#include "judge/assessment.h"

/* Call this before the checks of the app's end, which only repeat the payload's failure. */
void check_payload(Assessment *assessment);
/* Call this after all other checks. A failure that the host or we may have caused is no fault of
 * the task's. */
void reconsider_payload(Assessment *assessment);
/* Says what a run was doing at its limit, or gives NULL if that was the payload's own work. */
const char *payload_limit_detail(const Assessment *assessment);
