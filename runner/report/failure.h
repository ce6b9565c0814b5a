/* Decides whether two runs failed in the same way, though their versions and hosts may differ. */
#pragma once

#include "base/json.h"

/* Each text is "" if it is not known, or says nothing about a failure of this kind. */
typedef struct {
    Cause cause;
    const char *phase;             /* A hang came in this phase. */
    const char *module, *function; /* It hung or crashed here. */
    const char *code;              /* This is the exit status or the signal, in words. */
    const char *reason;            /* This line of the log gives the reason. */
} FailureSignature;

/* `report` is the content of a report.json, of any release. */
FailureSignature failure_signature(Arena *arena, const json_t *report);
/* Returns NULL if they are the same failure, and otherwise a phrase such as "in libb.so, not in
 * liba.so". What only one of them knows is no difference. */
const char *failure_difference(Arena *arena, const FailureSignature *earlier,
                               const FailureSignature *later);
