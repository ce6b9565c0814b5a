#include "report/report.h"

Report report_of_error(Arena *arena, const Task *task, const Error *error)
{
    return (Report){.task = task, .verdict = verdict_of_error(arena, error)};
}
