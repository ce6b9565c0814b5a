/* Finds the lines of a log that say why a program gave up.
 *
 * They stand just before its end. An earlier error is usually one that the program recovered from,
 * and its very last words are often only a farewell. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

typedef struct {
    const char *text;     /* It has a few lines, joined into one. It is "" if there is none. */
    bool is_complaint;    /* Otherwise it is merely the last thing that the program said. */
    bool has_fallen_back; /* It has said that it makes do with something else, such as the CPU. */
    size_t later_lines;   /* So many messages came after the complaint. */
    const char *file;     /* It names the log, or is NULL for the usual one. */
} Reason;

/* These are parts of lines that have a special meaning in one app's log. */
typedef struct {
    Words harmless, crash;
} KnownLines;

/* Reads the log from `offset` on, up to a crash or to a call of boinc_finish with an error code. */
Reason reason_in_log(Arena *arena, const char *path, off_t offset, KnownLines known);
/* Gives words such as "; the log says: no such device", or "" if there is no reason. */
const char *reason_quote(Arena *arena, Reason reason);

/* Gives true for a line with which a signal handler reports a crash. */
bool is_crash_line(const char *line, KnownLines known);
/* Gives the signal of a crash that an app's own handler reports in this line, or 0. */
int caught_signal(const char *line);
bool is_harmless_line(const char *line, KnownLines known);
/* Gives true if the reason's last line is one that an app repeats while it waits or retries. */
bool ends_in_waiting(Reason reason);
/* Many apps begin each line with the time and their process number, which say nothing. */
const char *without_timestamp(const char *line);
