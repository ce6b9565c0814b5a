/* Finds a systemd service and its drop-ins, and reads them in systemd's order. No systemd need be
 * running. service/settings.h tells what the lines mean. */
#pragma once

#include "service/syntax.h"

typedef struct {
    const char *name; /* It is the whole name, such as "boinc-client.service". */
    Words files;      /* The unit's own file comes first, and then its drop-ins. */
    UnitLines lines;  /* These are the assignments of [Service] in all of them. */
    Words warnings;   /* Each tells of a line that systemd skips. */
} Unit;

/* `given` is a file, or a name with or without ".service". The cause of the error is
 * CAUSE_MISSING_INPUT if there is no such unit. */
bool unit_read(Arena *arena, const char *given, Unit *unit, Error *error);
/* Reads one of systemd's text files whole. */
bool read_systemd_file(Arena *arena, const char *path, const char **text, Error *error);
/* Gives the path for a new drop-in that systemd would read after all others of the unit. */
const char *unit_next_drop_in(Arena *arena, const Unit *unit);
