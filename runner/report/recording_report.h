/* Writes what a run's report says of its recording. */
#pragma once

#include "base/json.h"
#include "report/page.h"
#include "report/report.h"

/* Gives JSON's null for a run without --record. */
json_t *recording_json(Arena *arena, const Report *report);
void write_recording(Page *page, const Report *report);
