/* A fingerprint is a checksum of everything that decides how a trial ends. A resumed experiment
 * keeps an earlier result only if its fingerprint is still the same. */
#pragma once

#include "experiment/experiment.h"
#include "experiment/file_digest.h"

/* Covers the options as they were typed, and boinc-replay itself, since its checks decide too. */
const char *fingerprint_of_options(Arena *arena, Words options);
/* Covers the files of a trial that has been loaded, and any further text in `extra`. */
Fingerprint fingerprint_of_trial(const Trial *trial, const char *extra);

/* This covers one input that all the trials of a batch have in common. It lets a resumed or merged
 * batch tell the user what has changed. Equal files give equal fingerprints on every host. */
typedef struct {
    const char *name; /* This is shown to the user, as in "the --rule file". */
    const char *fingerprint;
    bool may_differ_by_host;
} CommonInput;

typedef LIST(CommonInput) CommonInputs;

CommonInputs fingerprint_common_inputs(Arena *arena, const TaskRequest *request, Words programs,
                                       const ReplayOptions *replay);
