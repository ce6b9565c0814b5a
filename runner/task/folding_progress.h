/* Reads how far a core has got from the files in its unit's folder. */
#pragma once

#include "base/arena.h"

/* Gives NAN where the client would ignore that wuinfo_01.dat. A `core_type` of 0 fits any. */
double unit_fraction(const char *path, long core_type);
/* Gives the fraction at the last checkpoint that a core's log tells of, or NAN. */
double logged_checkpoint_fraction(const char *path);
