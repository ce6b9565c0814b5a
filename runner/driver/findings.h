/* This is what a run shows of the drivers. It states facts, and judge/drivers.c weighs them. */
#pragma once

#include "driver/choice.h"
#include "driver/watch.h"

typedef struct DriverFindings {
    Words apis;                 /* The app uses these. */
    bool is_packed;             /* It may then use others too. */
    DriverUser user;            /* Its variables are those of the app, without any probe's. */
    const OpenclChoice *choice; /* It is NULL without --opencl-driver. */
    bool is_in_service;         /* The app is, but the drivers are asked outside it. */
    DriverUse use;
    /* Asking takes time, so these are only the chosen drivers unless `explains_failure` is set. */
    Drivers drivers;

    bool explains_failure;
    Words gpu_types;            /* The drivers offer GPUs of these types. */
    Words card_types;           /* The kernel shows cards of these types, the best first. */
    const char *forbidden_file; /* We may not use this device file of a GPU, or it is NULL. */
} DriverFindings;

/* Call these two around the run. */
DriverWatch driver_findings_begin(Arena *arena, const DriverFindings *findings);
void driver_findings_end(Arena *arena, DriverWatch *watch, DriverFindings *findings);
/* Asks all the drivers that the app may have needed. */
void driver_findings_explain_failure(Arena *arena, DriverFindings *findings);
