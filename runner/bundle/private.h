/* Decides what is kept out of a saved work unit: secrets always, and by default the volunteer's
 * identity. */
#pragma once

#include "bundle/bug_report.h"
#include "privacy/scrub.h"

/* Each part of a work unit has its own treatment. */
typedef struct {
    Treatment app_file, input, command_line, description, result, state, log;
} Treatments;

/* Makes a scrubber that knows the private values of this host, of the task and of its client. */
Scrubber scrubber_of_task(Arena *arena, const Task *task);
/* Makes one that also knows what only a run's logs may hold: the account's name, the run directory,
 * and the secrets in the environment. A chance match with those must not change the task itself. */
Scrubber scrubber_of_failed_run(const Scrubber *of_task, const BugReport *bug);
Treatments treatments_for(const Task *task, bool keeps_identity);
/* Scrubs everything that goes into task.xml, except the names of the task and of its files. */
void scrub_description(Scrubber *scrubber, const Treatments *treatments, Task *task);
/* Returns a warning about the client's files that could not be read, so that their secrets are not
 * known, or NULL if none matters. `is_all_from_server` says that nothing in the work unit was made
 * on this host. */
const char *warning_of_unknown_secrets(Arena *arena, const Task *task, bool is_all_from_server);
