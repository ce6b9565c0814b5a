/* A fingerprint is a checksum of everything that decides how a trial ends. A resumed experiment
 * keeps an earlier result only if its fingerprint is still the same. */
#pragma once

#include "experiment/experiment.h"
#include "experiment/file_digest.h"

/* Covers the options as they were typed, and boinc-replay itself, since its checks decide too. */
const char *fingerprint_of_options(Arena *arena, Words options);
/* Covers the files of a trial that has been loaded, and any further text in `extra`. */
Fingerprint fingerprint_of_trial(const Trial *trial, const char *extra);

/* Returns an array with a fingerprint for each input that all trials have in common. They let a
 * resumed or merged batch tell the user what has changed. Each has the members "fingerprint",
 * "name", as in "the --rule file", and "may_differ_by_host". Equal files give equal ones on every
 * host. */
json_t *fingerprint_common_inputs(const TaskRequest *request, Words programs, OpenclChoices opencl,
                                  const ReplayOptions *replay);
/* Returns true if the array has an input of the same name, with another fingerprint. */
bool common_input_differs(const json_t *inputs, const json_t *input);
