#include "judge/wrapper.h"

#include "base/lines.h"
#include "task/slot_files.h"
#include "task/wrapper.h"

bool ran_wrapper(const Assessment *assessment)
{
    const Slot *slot = assessment->slot;
    if (task_is_wrapped(slot->task))
        return true;
    SCOPED_LINES(lines, slot_path(assessment->arena, slot, STDERR_FILE), slot_stderr_offset(slot));
    FOR_EACH_LINE (line, lines)
        if (matches_any("*wrapper (*): starting|*wrapper: starting|*wrapper: running *", line))
            return true;
    return false;
}

void check_wrapper(Assessment *assessment)
{
    const Job *job = assessment->slot->task->job;
    if (job && job->problem)
        add_earlier_event(assessment, EVENT_INPUT, "Correct job.xml.",
                          "the wrapper cannot read job.xml: %s", job->problem);
}
