/* Says how the replay of a bug report compares with the run that was reported. */
#pragma once

#include "report/host.h"
#include "report/page.h"

typedef enum { FAILURE_UNKNOWN, FAILURE_SAME, FAILURE_DIFFERENT, FAILURE_NONE } RecurrenceKind;

typedef struct {
    RecurrenceKind kind;
    const char *sentence;
    const char *reported_cause, *reported_summary; /* The first is NULL if the client ran it. */
    /* After a wrong result, this tells whether it is the wrong result that was reported. */
    Answer has_reported_results;
    Words applied;            /* These words of a command line came from the report. */
    Words not_reproduced;     /* Each is a way in which the replay was not the reported run. */
    const char *tool_command; /* This would replay it under the reported tool, or is NULL. */
    HostDifferences differences;
} Recurrence;

json_t *recurrence_json(const Recurrence *recurrence);
/* Writes nothing if `recurrence` is NULL. */
void write_recurrence(Page *page, const Recurrence *recurrence);
