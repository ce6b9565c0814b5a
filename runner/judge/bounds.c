/* Warns if the run went past a bound that its task states. None fails the run: the client looks
 * only now and then, and might not have noticed. */
#include "base/clock.h"
#include "judge/assessment.h"
#include "slot/disk_use.h"

#include <math.h>

static void warn_of_time(Assessment *assessment)
{
    const Task *task = assessment->slot->task;
    double flops = task->version.usage.flops;
    double bound = flops > 0 ? task->workunit.fpops_bound / flops : 0;
    /* The client distrusts so short a bound, and allows 12 hours instead. */
    if (bound > 0 && bound < 120)
        bound = 12 * 3600;
    /* The client lets a sporadic task run for any time. */
    if (assessment->tool || !(bound > 0) || assessment->observation->sporadic.is_sporadic)
        return;
    double estimate = estimated_seconds(assessment->observation, task);
    if (slot_checkpoint(assessment->slot).elapsed_time + assessment->observation->time.active >
        bound)
        add_warning(assessment,
                    "the client would have aborted this task after %s, for its rsc_fpops_bound",
                    duration_text(assessment->arena, bound));
    else if (assessment->start->ending == ENDED_AT_STOP_POINT && estimate > bound)
        add_warning(assessment,
                    "at this speed, the client would abort this task after %s, for its "
                    "rsc_fpops_bound",
                    duration_text(assessment->arena, bound));
}

/* A tool's memory cannot be told from the app's. */
static void warn_of_memory(Assessment *assessment)
{
    const ResourceUse *use = &assessment->observation->use;
    double used = fmax(use->peak_memory_bytes, use->history.peak_resident_bytes);
    double bound = assessment->slot->task->workunit.memory_bound;
    bool is_stated = bound > 0 && bound != task_new().workunit.memory_bound;
    if (!assessment->tool && is_stated && used > bound)
        add_warning(assessment,
                    "the app used %.0f MB of memory, but its task states %.0f MB "
                    "(rsc_memory_bound), so the client may start more such tasks than fit",
                    used / (1 << 20), bound / (1 << 20));
}

static void warn_of_disk_use(Assessment *assessment)
{
    double bound = assessment->slot->task->workunit.disk_bound;
    double used =
        fmax(assessment->observation->use.peak_disk_bytes, disk_bytes_of(assessment->slot));
    if (bound > 0 && used > bound)
        add_warning(assessment,
                    "the task used %.1f MB of disk, and the client aborts it above %.1f MB "
                    "(rsc_disk_bound)",
                    used / (1 << 20), bound / (1 << 20));
}

void warn_of_bounds(Assessment *assessment)
{
    warn_of_time(assessment);
    warn_of_memory(assessment);
    warn_of_disk_use(assessment);
}
