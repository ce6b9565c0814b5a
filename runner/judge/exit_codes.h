#pragma once

#include "base/arena.h"

#include <stdint.h>

/* Gives the number with its meaning, if BOINC gives it one: "195 (a child process failed)". */
const char *exit_code_text(Arena *arena, long code);
/* Puts a status from wait() into words, such as "exited with status 3" or "was ended by
 * SIGKILL". */
const char *wait_status_text(Arena *arena, int status);
