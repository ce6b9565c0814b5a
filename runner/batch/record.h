/* A batch's journal: a heading, and then one line for each job that is done. */
#pragma once

#include "batch/batch.h"
#include "replay/fingerprint.h"

#define RUNS_FOLDER "runs"

typedef struct {
    Words command, builds; /* the second holds checksums of the programs that it was given */
    const char *digest;    /* of the names of all work units, those of other shards too */
    long shard, shards, jobs;
    long sitting;      /* 1, and one more for each resumption */
    Words notes;       /* warnings that a merge repeats */
    CommonParts parts; /* empty in a journal of the first release */
} Heading;

typedef struct {
    Heading heading; /* `sitting` is 0 if there is no journal */
    Jobs jobs;       /* sorted for `record_find` */
} Record;

/* False also if the heading does not know that part. */
bool heading_differs_in(const Heading *heading, const CommonPart *part);
/* `directory` must be free of links. */
bool record_read(Arena *arena, const char *directory, Record *record, Error *error);
/* The recorded outcome of the same job, or NULL. */
const Job *record_find(const Record *record, const Job *job);
/* Replaces the journal with one that holds the jobs that are done. */
bool record_begin(const Batch *batch, const Heading *heading, Error *error);
bool record_add(const Batch *batch, const Job *job, Error *error);
bool job_is_of_first_release(const Job *job);
void warn_of_first_release(Arena *arena, Batch *batch);
