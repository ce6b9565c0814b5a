/* tar, tar.gz and zip archives from strangers. */
#pragma once

#include "base/error.h"

/* True for an archive with a file of this name at its top or one folder down. Also true for one
 * that breaks off before that is known, so that unpacking reports the damage. */
bool archive_may_hold(const char *path, const char *name);
/* Takes only files and folders, and writes nothing outside `directory`. */
bool archive_unpack(const char *path, const char *directory, Error *error);

#define ARCHIVE_NAMES "*.tar.gz|*.tgz|*.tar|*.zip"

/* By its first bytes. */
typedef enum { NOT_PACKED, PACKED_GZIP, PACKED_ZIP } Packing;
Packing packing_of(const char *path);
/* pack.c: writes what is in `folder` to the new file `path`, in the format that the name `like`
 * has. */
bool archive_pack(const char *folder, const char *like, const char *path, Error *error);
