/* Makes a passing run's results the expected ones of its work unit. */
#pragma once

#include "batch/work_units.h"
#include "replay/select.h"
#include "report/report.h"

/* Says in the report and its file what changed. If the results cannot be blessed, the run fails. */
void bless(Arena *arena, const WorkUnit *unit, const Selection *selection, Report *report);
