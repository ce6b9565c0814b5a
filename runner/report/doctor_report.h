/* What `doctor` prints. */
#pragma once

#include "doctor/doctor.h"

const char *checkup_json(Arena *arena, const Checkup *checkup);
const char *checkup_text(Arena *arena, const Checkup *checkup);
const char *apps_json(Arena *arena, Descriptions apps);
const char *apps_text(Arena *arena, Descriptions apps);
