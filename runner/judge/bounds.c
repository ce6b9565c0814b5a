/* Warns if the run went past a bound that its task states. None fails the run: the client looks
 * only now and then, and might not have noticed. */
#include "base/clock.h"
#include "base/path.h"
#include "judge/assessment.h"

static void warn_of_time(Assessment *assessment)
{
    const Task *task = assessment->slot->task;
    double flops = task->version.usage.flops;
    double bound = flops > 0 ? task->workunit.fpops_bound / flops : 0;
    /* The client distrusts so short a bound, and allows 12 hours instead. */
    if (bound > 0 && bound < 120)
        bound = 12 * 3600;
    if (assessment->tool || !(bound > 0))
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
    double used = assessment->observation->use.peak_memory_bytes;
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
    Arena *arena = assessment->arena;
    const Slot *slot = assessment->slot;
    double bytes = 0, bound = slot->task->workunit.disk_bound;
    if (!(bound > 0))
        return;
    FOR_EACH (name, tree_names(arena, slot->directory))
        if (!is_symbolic_link(slot_path(arena, slot, *name)))
            bytes += (double)file_stamp(slot_path(arena, slot, *name)).size;
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT)
            bytes += (double)file_stamp(path_join(arena, slot->project_directory, file->name)).size;
    if (bytes > bound)
        add_warning(assessment,
                    "the task uses %.0f bytes of disk, and the client aborts it above %.0f "
                    "(rsc_disk_bound)",
                    bytes, bound);
}

void warn_of_bounds(Assessment *assessment)
{
    warn_of_time(assessment);
    warn_of_memory(assessment);
    warn_of_disk_use(assessment);
}
