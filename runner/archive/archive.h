/* Reads archives and compressed files that may come from anyone: tar (plain, or with gzip, bzip2,
 * xz or zstd), zip and 7z. The format is recognised by the content, whatever the file's name. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* We write the first set of formats, and read the second. */
#define ARCHIVE_NAMES "*.tar.gz|*.tgz|*.tar|*.zip"
#define READABLE_ARCHIVE_NAMES                                                                     \
    ARCHIVE_NAMES "|*.tar.bz2|*.tbz2|*.tbz|*.tar.xz|*.txz|*.tar.zst|*.tzst|*.7z"

/* Returns the usual ending for the file's outermost layer, going by its first bytes: ".gz", ".bz2",
 * ".xz", ".zst", ".zip", ".7z" or ".tar". Returns NULL for any other file. */
const char *packing_suffix(const char *path);
/* Returns true for an archive or a compressed file, even a damaged one. */
bool is_packed(const char *path);
/* Returns true for an archive of files, and false for a single file that is only compressed. */
bool is_archive_file(const char *path);
/* This tells apart only the two formats that BOINC itself uses. */
typedef enum { NOT_PACKED, PACKED_GZIP, PACKED_ZIP } Packing;
Packing packing_of(const char *path);

/* Returns true for an archive with a file of this name at its top or one folder down. It also
 * returns true for one that breaks off before that is known, so that unpacking reports the
 * damage. */
bool archive_may_hold(const char *path, const char *name);
/* Counts the files of this name at any depth, except those that `is_desktop_clutter` matches. Fails
 * if the archive cannot be read to its end. */
bool archive_count_files(const char *path, const char *name, size_t *count, Error *error);

/* Refuses anything but plain files and folders, and writes nothing outside `directory`. */
bool archive_unpack(const char *path, const char *directory, Error *error);
/* Does the same, but fails as soon as more than `limit` bytes come out. */
bool archive_unpack_within(const char *path, const char *directory, int64_t limit, Error *error);

/* Writes what is in `folder` to the new file `path`. The ending of `final_name` chooses the format.
 * This function is in pack.c. */
bool archive_pack(const char *folder, const char *final_name, const char *path, Error *error);
