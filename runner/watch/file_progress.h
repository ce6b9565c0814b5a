/* Finds progress that shows in files: results that grow, checkpoints, and logs with something
 * new. */
#pragma once

#include "base/index.h"
#include "base/text.h"

#include <stdint.h>

typedef struct {
    Arena arena;
    Index index;
} SeenHashes;

typedef struct {
    Arena arena;
    Index files;
    SeenHashes contents;     /* These are the hashes of lines and of rewritten files. */
    SeenHashes wordings;     /* These are the hashes of lines without their numbers. */
    const char *finish_line; /* The logs are searched for this, unless it is NULL. */
    bool saw_finish_line;
} FileProgress;

/* These bits say what a file has that it did not have at the last look. */
typedef enum {
    FILE_UNCHANGED = 0,
    FILE_NEW_WORK = 1,    /* An output is larger than ever, or a line has new words. */
    FILE_NEW_NUMBERS = 2, /* A line differs from an earlier one only in its numbers. */
    FILE_NEW_CONTENT = 4, /* It holds something else that was not seen before. */
    FILE_OLD_CONTENT = 8, /* It was rewritten with what it has held before. */
    FILE_REGROWN = 16     /* An output keeps being cut back and growing again. */
} FileChange;

/* Takes note of a file as it is before the launch, without opening it. */
void file_progress_note(FileProgress *progress, const char *path);
FileChange file_progress_look(FileProgress *progress, const char *path, bool is_output);
/* Forgets all that it has seen. It can be used again afterwards. */
void file_progress_release(FileProgress *progress);
