/* Decides what the program does when memory runs out. */
#pragma once

#include "base/arena.h"

/* After this call a failed allocation, even in libxml2 or Jansson, prints a message and exits with
 * status 125. */
void report_lack_of_memory(Arena *arena, bool as_json);
