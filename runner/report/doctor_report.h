/* Writes what `doctor` prints. */
#pragma once

#include "doctor/doctor.h"

const char *host_report_json(Arena *arena, const HostReport *host);
const char *host_report_text(Arena *arena, const HostReport *host);
const char *apps_json(Arena *arena, ExaminedApps apps);
const char *apps_text(Arena *arena, ExaminedApps apps);
