/* A benchmark's measured, as the JSON that is saved and later serves as a baseline. */
#pragma once

#include "batch/batch.h"

/* From a batch's directory or its benchmark.json. */
json_t *baseline_read(const char *path, Error *error);
/* NULL if the jobs are not those of a benchmark. `baseline` may be NULL, and `max_slowdown` NAN. */
json_t *benchmark_of(Jobs jobs, const json_t *baseline, double max_slowdown);
