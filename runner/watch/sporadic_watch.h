/* Measures a sporadic app at each look. */
#pragma once

#include "watch/limits.h"
#include "watch/progress.h"

/* Gives true if the app is sporadic, and this look shows that it is not stuck. */
bool sporadic_look(Progress *progress);
/* Gives a text for the user if the app is sporadic and no limit would end its run, or else NULL. It
 * gives that text only once. */
const char *endless_run_notice(Progress *progress, const Limits *limits);
