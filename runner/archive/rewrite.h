/* Changes what an archive or a compressed file holds, and keeps its format, order and times. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    /* This may replace the file at `path`, which holds one entry, and sets `changed` if it did. */
    bool (*edit)(void *context, const char *path, bool *changed, Error *error);
    /* This may change an entry's name or a link's target. It returns `name` itself to keep it. */
    const char *(*edit_name)(void *context, Arena *arena, const char *name);
    void *context;
    int64_t *bytes_left;  /* This limit is shared with the archives that enclose this one. */
    bool always_rewrites; /* Rewriting drops comments, owners and any data after the end. */

    /* `archive_rewrite` sets these two. An archive with a read problem is left as it was. */
    const char *read_problem; /* This says why some of it could not be read, or is NULL. */
    bool is_rewritten;
} Rewrite;

/* Goes by the file's content. It also returns true for formats that are known but cannot be
 * read. */
bool has_packed_content(const char *path);
/* Unpacks one layer, so a tar.gz shows as one entry that is a tar. A damaged archive only sets
 * `read_problem`. The call fails only if this host or `edit` does. */
bool archive_rewrite(const char *path, Rewrite *rewrite, Error *error);
