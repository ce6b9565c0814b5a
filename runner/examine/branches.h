/* A source may have other lines for each driver, chosen by #if. A witness that compiles other lines
 * than the suspect says nothing about a bug in the suspect's. */
#pragma once

#include "examine/examination.h"

typedef struct {
    /* This sentence says where a witness departs from the suspect. It is NULL if none does. */
    const char *departure;
    bool is_control_alike; /* The control compiles the same lines as the suspect. */
    const Excerpt *alike;  /* In this, all drivers do. It is NULL if it cannot be made. */
} Branches;

/* Asks the suspect, the other drivers and Oclgrind which lines they compile. */
Branches compare_branches(const Examination *exam, const PlayerDriver *control);
/* Adds the facts for witnesses that did not run `alike`. Gives true if they are then of no use. */
bool note_other_branches(Examination *exam, const Branches *branches);
