/* The journal of `tune` has a line for each trial. */
#pragma once

#include "tune/measure.h"

extern const JournalFormat tune_journal;

json_t *tune_journal_header(Words identity);
json_t *trial_line(const char *key, const char *fingerprint, const Measurement *measurement);
