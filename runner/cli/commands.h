/* Each command has one function, which gives the exit status. */
#pragma once

#include "cli/options.h"

int run_command(Arena *arena, const Options *options);
int prepare_command(Arena *arena, const Options *options);
int check_command(Arena *arena, const Options *options);
int list_command(Arena *arena, const Options *options);
int bisect_command(Arena *arena, const Options *options);
int doctor_command(Arena *arena, const Options *options);
int capture_command(Arena *arena, const Options *options);
int compare_command(Arena *arena, const Options *options);
int batch_command(Arena *arena, const Options *options);
int merge_command(Arena *arena, const Options *options);
