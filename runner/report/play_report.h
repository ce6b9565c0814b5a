/* Writes what a report says of a play. */
#pragma once

#include "report/page.h"
#include "report/report.h"

/* Gives NULL for a run that is no play. */
json_t *play_json(const Report *report);
void write_window_cache(Page *page, const Report *report);
