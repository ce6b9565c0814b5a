/* Checks that each disturbance really happened, and that the app did what a client expects. */
#pragma once

#include "judge/assessment.h"
#include "watch/resumption.h"

void check_disturbances(Assessment *assessment);
/* Gives words such as "at 41.0 %, the app was killed just after it had created state.tmp". */
const char *disturbed_text(Arena *arena, const Disturbed *made);
/* Says how the app went on after a disturbance that stopped it. */
Resumption resumption_of(const Observation *observation, const Disturbed *made);

/* This is for judge/ alone. `what` continues the sentence of `disturbed_text`. */
typedef struct {
    Cause cause;  /* It is CAUSE_NO_EVIDENCE if nothing shows that the disturbance took effect. */
    bool is_weak; /* The failure counts only if no other disturbance took effect. */
    const char *what;
    const char *warning; /* It may be NULL. */
} DisturbanceOutcome;

DisturbanceOutcome judge_suspension(const Assessment *assessment, const Disturbed *made);
DisturbanceOutcome judge_throttling(const Assessment *assessment, const Disturbed *made);
/* Gives true if a move took the app to another card, so that it has rightly used two. */
bool has_changed_card(const Observation *observation);
