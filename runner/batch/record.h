/* A batch's journal: a heading, and then one line for each job that is done. */
#pragma once

#include "batch/batch.h"

typedef struct {
    Words command, builds; /* the second holds checksums of the programs that it was given */
    const char *digest;    /* of the names of all work units, those of other shards too */
    long shard, shards, jobs;
    long sitting; /* 1, and one more for each resumption */
    Words notes;  /* warnings that outlast a resumption */
} Heading;

typedef struct {
    Heading heading; /* `sitting` is 0 if there is no journal */
    Jobs jobs;       /* sorted for `record_find` */
} Record;

bool record_read(Arena *arena, const char *directory, Record *record, Error *error);
/* The recorded outcome of the same job, or NULL. */
const Job *record_find(const Record *record, const Job *job);
/* Replaces the journal with one that holds the jobs that are done. */
bool record_begin(const Batch *batch, const Heading *heading, Error *error);
bool record_add(const Batch *batch, const Job *job, Error *error);
void jobs_sort(Jobs *jobs);
