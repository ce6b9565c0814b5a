/* Prints for all commands. Results go to standard output, and the rest to standard error. */
#pragma once

#include "cli/options.h"

/* Each gives the exit status. */
int print_report(Arena *arena, const Options *options, const Report *report,
                 const char *next_command);
int print_failure(Arena *arena, const Options *options, const Error *error);
int print_batch(Arena *arena, const Options *options, const Batch *batch);
/* For a command of many runs, this lists once what --service does not imitate. */
void print_service_limits(const Options *options);
/* Gives `status`, unless standard output could not be written. */
int print_result(const char *text, int status);
bool wants_colour(void);
/* Prints a line on standard error. */
PRINTF_LIKE(1) void print_note(const char *format, ...);
