/* Writes the GPU's part of a report. */
#pragma once

#include "base/json.h"
#include "report/page.h"
#include "report/report.h"

json_t *gpu_json(Arena *arena, const Report *report);
/* Gives NULL without a trace. */
json_t *budget_json(const GpuFacts *facts);
void write_gpu(Page *page, const Report *report);
