/* Saves the code, options and build log of each OpenCL program in the run directory. */
#pragma once

#include "base/text.h"
#include "probe/shared_memory.h"

#define PROGRAMS_FOLDER "opencl"

/* This is one step in making a program. */
typedef struct {
    unsigned number;
    BuildStep step;
    BuildOutcome outcome;
    /* These are relative to the run directory, and NULL if the text is empty. */
    const char *code_file, *options_file, *log_file;
    const char *options;     /* For a header, this is its name. */
    const char *error;       /* This is the call's error, or NULL. */
    const char *first_error; /* This is the compiler's own line, or NULL. */
    bool is_cut, was_needed;
    uint64_t code_hash, launches_after;
    double ended_at; /* It is on the monotonic clock. */
} KeptBuild;

typedef LIST(KeptBuild) KeptBuilds;

/* The earliest comes first. What cannot be kept is added to `warnings`. */
KeptBuilds programs_save(Arena *arena, const ProbeMemory *shared, const char *run_directory,
                         Words *warnings);
const char *build_step_word(BuildStep step);
const char *build_outcome_word(BuildOutcome outcome);
/* Returns NULL for an empty log. The name of the compiler's temporary copy of the source is
 * replaced with `source_name`. */
const char *first_error_line(Arena *arena, const char *log, const char *source_name);
