/* Calculates a benchmark's statistics, as the JSON that is saved and can serve as a baseline. */
#pragma once

#include "batch/batch.h"

/* `path` is a batch's directory, or its benchmark.json or report.json. */
json_t *baseline_read(const char *path, Error *error);
/* Returns NULL unless the jobs are a benchmark's. `baseline` may be NULL, and `max_slowdown` NAN.
 */
json_t *benchmark_of(Jobs jobs, const json_t *baseline, double max_slowdown);
