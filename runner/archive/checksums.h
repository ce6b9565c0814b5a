/* The list, in md5sum's format, by which expected/ and checkpoint/ are known to be whole. */
#pragma once

#include "base/error.h"

#define CHECKSUM_FILE ".md5sums"

bool checksums_write(const char *folder, Error *error);
/* A folder with no list passes: people fill them by hand. */
bool checksums_verify(const char *folder, Error *error);
