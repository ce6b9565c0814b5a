/* Finds results to compare: those that a run is expected to give, and the two that `compare` is
 * given. */
#pragma once

#include "compare/results.h"
#include "task/request.h"

/* A source is a file, a folder of results, a run directory, or a saved work unit with expected
 * results. */
typedef struct {
    const char *path; /* It is a file, or a folder of results by their logical names. */
    Rules rules;      /* These are the rules of its task, if it has one. */
    Words outputs;    /* Its task gives its results these names. */
    const char *unpacked;
} ResultSource;

bool result_source_open(Arena *arena, const char *given, ResultSource *source, Error *error);
void result_source_close(ResultSource *source);
#define SCOPED_RESULT_SOURCE(name) CLEANUP(result_source_close) ResultSource name = {0}

bool rules_from_file(Arena *arena, const char *path, Rules *rules, Error *error);
/* Copies what the task is expected to give into `folder`, if anything is. */
bool stage_expected(Arena *arena, Task *task, const char *folder, Error *error);
/* The rule comes from the request, or else from either side's task, or else from the content. */
bool compare_given(Arena *arena, const TaskRequest *request, const char *expected,
                   const char *actual, Comparisons *comparisons, Error *error);
