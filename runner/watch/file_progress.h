/* Progress that shows in files: results that grow, checkpoints, and logs with something new. */
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef struct {
    Arena *arena;
    void *files;          /* search tree */
    uint64_t recent[256]; /* hashes of lines and of rewritten files */
    size_t remembered;
    bool ignore_numbers; /* lines that differ only in their numbers are one line repeated */
    bool saw_finish_line;
} FileProgress;

/* True if the file has something new since the last look. In an output, any growth is new. */
bool file_progress_look(FileProgress *progress, const char *path, bool is_output);
void file_progress_release(FileProgress *progress);
