/* Work-groups often add up their parts of a list. If atomic operations filled that list in another
 * order, each sum changes and their total does not. */
#pragma once

#include "values/difference.h"

/* Says whether two versions of a buffer of integers differ only in that way. */
bool are_regrouped_sums(Bytes expected, Bytes actual, ValueHints hints);
