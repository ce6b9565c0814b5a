/* Looks at what the host has room for, and at what else is using it. */
#pragma once

#include "tune/findings.h"

/* Says why the setting is not tried, or gives NULL. The survey and the table show what a copy
 * takes. */
const char *obstacle_to_setting(Arena *arena, const Table *table, const Measurement *survey,
                                const Setting *setting);
/* Adds a warning for a live client and for an MPS daemon, and shows each when it is first seen. */
void warn_of_other_users(Arena *arena, const TuneRequest *request, const Experiment *experiment,
                         TuneFindings *findings);
