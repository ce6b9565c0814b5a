/* The kinds of directory that hold many runs, and how each is recognised. */
#pragma once

#include "base/json.h"
#include "replay/out_directory.h"

#define SLURM_SCRIPT "slurm-job.sh"
#define SLURM_SCRIPT_START "#!/bin/sh\n# One shard of a batch.\ncd -- "

extern const DirectoryKind batch_kind, bisect_kind, explain_kind, merge_kind, slurm_kind,
    stress_kind, tune_kind;

/* Looks at the directory's mark. The first release left none, so there the content decides. */
bool directory_is_of_kind(const char *path, const DirectoryKind *kind);
/* Returns true for a directory of any of these kinds, and for a run directory. */
bool directory_is_our_output(const char *path);
/* Returns true for the first line of a batch's journal, in a format that this release reads. */
bool is_batch_header(json_t *header);
/* Fails if someone has put a link at a path that we are about to write to. */
bool refuse_symbolic_link(const char *path, Error *error);
