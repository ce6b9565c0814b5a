/* Writes the reproducer for a driver that returns from a blocking write before it is complete. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* `size` is that of the app's blocking write, and the README repeats `notes`. `folder` must not
 * exist. */
bool early_write_reproducer(uint64_t size, Words notes, const char *folder, Error *error);
