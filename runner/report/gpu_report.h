/* Writes the GPU's part of a report. */
#pragma once

#include "base/json.h"
#include "report/page.h"
#include "report/report.h"

json_t *gpu_json(Arena *arena, const Report *report);
/* Gives NULL without a trace. */
json_t *budget_json(const GpuFacts *facts);
/* Says what tracing cost, and how far the kernels' times can be trusted. */
const char *accuracy_text(Arena *arena, const GpuFacts *facts);
/* Gives "unknown" for NAN, and marks an estimate. `margin` is shown if it is large. */
const char *kernel_time_text(Arena *arena, double seconds, bool is_estimated, double margin);
void write_gpu(Page *page, const Report *report);
