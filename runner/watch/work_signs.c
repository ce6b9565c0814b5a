#include "watch/work_signs.h"

#include "base/clock.h"
#include "inspect/register_activity.h"
#include "watch/payload_watch.h"

#include <math.h>

/* An app may get little of a core on a host whose client keeps them all busy. */
static const double busy_cores = 0.04, memory_interval = 0.4;
/* A kernel that never ends keeps a card fully busy, so any load in between shows that kernels
 * start and end. */
static const double least_gpu_load = 0.1, full_gpu_load = 0.95, gpu_sample_age = 2.5;
/* A driver averages its load over up to a second, so a change shows in two samples at most. */
enum { LEAST_GPU_SAMPLES = 4 };
enum { LOOKS_BETWEEN_SAMPLES = 4 };

WorkSigns work_signs_begin(const Progress *progress)
{
    /* What the app was about to write at the stop point does not show that it goes on. */
    return (WorkSigns){.counts_from = progress->observation->time.active + 1};
}

static bool uses_processor(const History *history)
{
    /* The first sample holds the cost of loading the program. */
    return history->count > 1 && history_cpu_use(history, history->count - 1) >= busy_cores;
}

/* Where the driver does not say whose work a card does, an idle app is not credited with it. */
static bool uses_gpu(const Progress *progress)
{
    const GpuUse *seen = &progress->gpu->monitor.seen;
    double recently = monotonic_seconds() - gpu_sample_age;
    return seen->worked_at > recently ||
           (seen->card_busy_at > recently && !seen->shared_with_client &&
            uses_processor(&progress->observation->use.history));
}

/* Gives the mean of the latest samples, or NAN unless each shows a load in between. */
static double partial_gpu_load(const WorkSigns *signs, const Progress *progress)
{
    const History *history = &progress->observation->use.history;
    if (history->count < LEAST_GPU_SAMPLES || !uses_gpu(progress) ||
        progress->observation->time.active <= signs->counts_from)
        return NAN;
    double sum = 0;
    for (size_t i = history->count - LEAST_GPU_SAMPLES; i < history->count; i++) {
        double load = history->samples[i].gpu_utilisation;
        sum += load >= least_gpu_load && load <= full_gpu_load ? load : NAN;
    }
    return sum / LEAST_GPU_SAMPLES;
}

static bool is_computing(Arena *arena, WorkSigns *signs, const Progress *progress)
{
    SCOPED_ARENA(scratch);
    const Tracker *tracker = progress->tracker;
    double now = progress->observation->time.active;
    if (!signs->is_busy || now - signs->memory_seen_at < memory_interval ||
        (tracker->tool && tracker->tool->known && tracker->tool->known->stack_helper))
        return false; /* A tool that simulates the app changes its memory even in an empty loop. */
    signs->memory_seen_at = now;
    Pids family = working_family(&scratch, progress);
    if (memory_keeps_changing(arena, &signs->memory, family))
        return true;
    /* Sampling may take a second on a loaded host, so it is tried only now and then. */
    if (signs->memory.looks % LOOKS_BETWEEN_SAMPLES == 0)
        FOR_EACH (pid, family)
            if (registers_keep_changing(*pid))
                return true;
    return false;
}

void work_signs_look(Arena *arena, WorkSigns *signs, const Progress *progress)
{
    const Circles *circles = &progress->observation->work.circles;
    signs->is_busy = uses_processor(&progress->observation->use.history) || uses_gpu(progress);
    if (signs->found || circles->fraction_circles || circles->output_regrows)
        return;
    double load = partial_gpu_load(signs, progress);
    /* An idle app that only changes numbers may be counting its attempts, or writing a heartbeat.
     * A script is hardly ever busy itself, so children count as work too. */
    bool counting_is_work = signs->is_busy || progress->observation->use.history.saw_children;
    if (progress->kernels_ended_at > signs->counts_from)
        signs->found = "its kernels kept ending";
    else if (!isnan(load))
        signs->found = text_format(arena, "it kept its GPU %.0f %% busy", 100 * load);
    else if (is_computing(arena, signs, progress))
        signs->found = "it was computing: its data kept changing";
    else if ((signs->only_wrote = progress->wrote_new_at > signs->counts_from ||
                                  (counting_is_work && progress->counted_at > signs->counts_from)))
        signs->found = "it kept writing new things to its files";
}
