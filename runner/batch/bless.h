/* Makes a passing run's results the expected ones of its work unit. */
#pragma once

#include "batch/work_units.h"
#include "replay/select.h"
#include "report/report.h"

/* The member of a run's report.json that says what was done. */
#define BLESSED_MEMBER "blessed"

/* Amends the report and its file. If the results cannot be blessed, the run fails. */
void bless(Arena *arena, const WorkUnit *unit, const Selection *selection, Report *report);
