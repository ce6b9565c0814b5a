/* Decides whether a failed build or a failed GPU call explains a run. */
#pragma once

#include "judge/assessment.h"

/* Call this only if a probe was loaded. */
void assess_gpu_failures(Assessment *assessment, const GpuFacts *facts);
