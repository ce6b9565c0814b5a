/* Reads job.xml, which tells BOINC's wrapper what programs to run. */
#pragma once

#include "base/text.h"

enum { LARGEST_JOB_BYTES = 1 << 20 };

/* This is one <setenv>. The offsets are those of the whole element in the job's text. */
typedef struct {
    const char *variable;
    size_t begin, end;
} JobVariable;

/* This is one <task>. A text that the job does not state is "". File names are relative to the
 * slot, whatever `exec_dir` is. */
typedef struct {
    const char *application, *command_line, *exec_dir;
    const char *stdin_file, *stdout_file, *stderr_file; /* These may be link files. */
    const char *checkpoint_file, *fraction_done_file;
    LIST(JobVariable) variables; /* If there are any, they are the child's whole environment. */
    double weight, time_limit;   /* The limit is 0 if there is none. */
    bool is_daemon;              /* It runs beside the others, and nobody reads its exit status. */
} JobChild;

typedef struct WrapperJob {
    const char *text;
    LIST(JobChild) children;
    Words zipped_inputs;
    const char *zipped_output;
    const char *problem; /* It says why the wrapper would refuse the file, or is NULL. */
} WrapperJob;

WrapperJob job_parse(Arena *arena, const char *text);
