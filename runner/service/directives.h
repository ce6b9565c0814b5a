/* The table of the directives that may stand under [Service]. */
#pragma once

#include "service/settings.h"

typedef struct {
    Arena *arena;
    Service *service;
    ServiceLine *line;
    void *member; /* This is the directive's member of `service`. */
} Assignment;

/* Stores the value. It returns false if systemd would not accept it. */
typedef bool ValueReader(const Assignment *assignment);

typedef enum {
    LAST_LINE_COUNTS,
    LINES_ADD_UP,     /* Each line adds to a list, and an empty one resets it. */
    LINES_WORK_AS_ONE /* The same, but what a line means depends on those before it. */
} Combining;

typedef struct UnitDirective {
    const char *names; /* These are patterns. */
    ValueReader *read; /* It is NULL if nothing uses the value. */
    size_t offset;
    Combining combining;
    /* These values loosen the directive, the least first, and the last one switches it off. It is
     * NULL for a directive that takes nothing away from an app. */
    const char *looser;
    const char *words;        /* It accepts these besides, or in place of, a boolean. */
    const char *not_imitated; /* This says why. It is NULL if it is imitated, or irrelevant. */
} UnitDirective;

const UnitDirective *directive_named(const char *name);

ValueReader read_boolean, read_choice, read_word, read_nice, read_io_priority, read_umask,
    read_limit, read_words, read_paths, read_variables, read_whole_values, read_call_error;
/* Gives the errno of that name or number, or -1. */
int errno_named(const char *name);
