/* The lines of a batch's journal: a header, and then one line for each job that is done. */
#pragma once

#include "batch/batch.h"
#include "experiment/fingerprint.h"

#define RUNS_FOLDER "runs"

typedef struct {
    Words command;
    Words builds;       /* These are checksums of the programs that the batch was given. */
    const char *digest; /* This covers the names of all work units, in other shards too. */
    long shard, shards, jobs;
    long invocation;     /* This is 0 without a journal, 1 at first, and 1 more at each resume. */
    Words notes;         /* A merge repeats these warnings. */
    CommonInputs common; /* This is empty in a journal of the first release. */
} BatchHeader;

/* It reads the header into a BatchHeader, and each result into a Job. */
extern const JournalFormat batch_journal;

json_t *batch_journal_header(const BatchHeader *header);
json_t *batch_journal_line(const char *directory, const Job *job);
/* Fails if the journal lists a job twice. */
bool batch_journal_check(const Journal *journal, const char *directory, Error *error);
/* Returns the entry for the same work unit, variant and round, or NULL. */
const JournalEntry *batch_journal_find(const Journal *journal, const Job *job);

/* Returns true if `inputs` has an input of the same name, with another fingerprint. */
bool common_input_differs(CommonInputs inputs, const CommonInput *input);
bool job_is_of_first_release(const Job *job);
/* Says how many of the passes were judged by the weaker checks of the first release, if any. */
void warn_of_first_release(Arena *arena, Batch *batch);
