/* Writes and checks the list, in md5sum's format, which shows that the files of expected/ and
 * checkpoint/ are undamaged. */
#pragma once

#include "base/error.h"

#define CHECKSUM_FILE ".md5sums"

bool checksums_write(const char *folder, Error *error);
/* A folder with no list passes, because people also fill these folders by hand. */
bool checksums_verify(const char *folder, Error *error);
