/* Each command has one function, which gives the exit status. */
#pragma once

#include "cli/options.h"

typedef int CommandFunction(Arena *arena, const Options *options);
CommandFunction run_command, play_command, prepare_command, check_command, list_command,
    bisect_command, doctor_command, capture_command, compare_command, batch_command, merge_command,
    explain_command, extract_command, stress_command, tune_command;
