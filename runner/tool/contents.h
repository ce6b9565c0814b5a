/* Asks a tool what its own report holds. */
#pragma once

#include "base/answer.h"
#include "tool/plan.h"

/* Gives UNKNOWN also for a report so large that asking would take long. */
Answer report_holds_gpu_work(const ToolPlan *plan);
