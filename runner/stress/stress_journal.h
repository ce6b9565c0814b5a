/* The journal of `stress` has a line for each undisturbed run and one for each scenario. */
#pragma once

#include "experiment/journal.h"
#include "stress/findings.h"

/* The result of each entry is a TaskFindings, with either an undisturbed run or one scenario. */
extern const JournalFormat stress_journal;

json_t *stress_journal_header(Words identity);
json_t *undisturbed_line(const TaskFindings *task, const char *fingerprint);
json_t *scenario_line(const TaskFindings *task, const ScenarioResult *result,
                      const char *fingerprint);
/* Gives the newest line about `name`, which is a scenario or "undisturbed". It gives NULL instead
 * if that has another fingerprint, or if the run could not be made and so should be tried again. */
const TaskFindings *stress_journal_find(const Journal *journal, const char *work_unit,
                                        const char *name, const char *fingerprint);
