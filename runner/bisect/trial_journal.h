/* The lines of a bisect's journal. */
#pragma once

#include "bisect/bisect.h"

/* It reads each result into a TrialResult. */
extern const JournalFormat bisect_journal;

/* The header holds all that decides which trials are run, so only the same search resumes. */
json_t *bisect_journal_header(Arena *arena, const BisectRequest *request, Words command);
json_t *bisect_journal_line(const char *key, const char *fingerprint, const TrialResult *result,
                            Outcome outcome);
