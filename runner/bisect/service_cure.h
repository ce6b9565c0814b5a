/* Looks for the smallest drop-in that cures a failure for which a service was blamed. */
#pragma once

#include "bisect/exceptions.h"
#include "bisect/trial_run.h"

typedef struct ServiceAnswer {
    Service service;
    LIST(const ServiceLine *) blamed; /* It is empty if the service as a whole is to blame. */
    /* The rest is empty unless a whole run has passed with this drop-in. */
    Exceptions exceptions;
    Words drop_in; /* These are its lines under [Service]. */
    Words command; /* This is the command of that run. */
} ServiceAnswer;

/* Sets `finding->service` if its culprit lies in the service of `whole`. */
void find_service_cure(Trials *trials, const SplitCommand *whole, Finding *finding);
