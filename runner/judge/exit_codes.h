#pragma once

#include "base/arena.h"

#include <stdint.h>

/* The number, with its meaning where BOINC gives it one: "195 (a child process failed)". */
const char *exit_code_text(Arena *arena, long code);
/* From a wait status: "exited with status 3", "was ended by SIGKILL". */
const char *wait_status_text(Arena *arena, int status);
bool is_crash_signal(int signal_number);
