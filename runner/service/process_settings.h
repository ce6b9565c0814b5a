/* Gives a process a unit's limits, priority and umask. */
#pragma once

#include "service/settings.h"

/* Marks as not imitated each line that asks for more than we may take without being root. */
void check_process_settings(const Service *service);
/* Applies as much as it can to the calling process. */
void apply_process_settings(const Service *service);
