/* The lines of a batch's journal: a header, and then one line for each job that is done. */
#pragma once

#include "batch/batch.h"
#include "experiment/fingerprint.h"

#define RUNS_FOLDER "runs"

/* It reads each result into a Job. A header has these members:
 *
 *   batch          the options that decide what a run gives
 *   builds         the checksums of the programs that the batch was given
 *   work_units     a checksum of the names of all work units, in other shards too
 *   shard, shards  which shard this is, or 0 and 0
 *   jobs           how many jobs this shard has
 *   sitting        the number of the invocation, which is 1 at first and 1 more at each resume
 *   notes          the warnings that a merge repeats
 *   common         see `fingerprint_common_inputs`; the first release did not write this */
extern const JournalFormat batch_journal;

/* Returns 0 if there is no header. */
long header_number(const json_t *header, const char *key);
json_t *batch_journal_line(const char *directory, const Job *job);
/* Fails if the journal lists a job twice. */
bool batch_journal_check(const Journal *journal, const char *directory, Error *error);
/* Returns the entry for the same work unit, variant and round, or NULL. */
const JournalEntry *batch_journal_find(const Journal *journal, const Job *job);

bool job_is_of_first_release(const Job *job);
/* Says how many of the passes were judged by the weaker checks of the first release, if any. */
void warn_of_first_release(Arena *arena, Batch *batch);
