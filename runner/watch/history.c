#include "watch/history.h"

#include "inspect/process.h"

#include <math.h>

static const double first_spacing = 0.45;

/* Gives the CPU time of the app and its children. */
static double measure_family(pid_t app, History *history)
{
    SCOPED_ARENA(scratch);
    Pids family = process_family(&scratch, app);
    double seconds = 0, resident = 0;
    ProcessStatus status;
    FOR_EACH (pid, family) {
        if (!process_status(*pid, 0, &status))
            continue;
        seconds += status.user_seconds + status.system_seconds + status.reaped_seconds;
        resident += status.resident_bytes;
        history->saw_children |= *pid != app || status.has_reaped;
    }
    history->peak_resident_bytes = fmax(history->peak_resident_bytes, resident);
    return seconds;
}

void history_add(History *history, pid_t app, HistorySample sample)
{
    double last = history->count ? history->samples[history->count - 1].time : 0;
    if (sample.time - last < fmax(history->spacing, first_spacing))
        return;
    if (history->count == MOST_HISTORY_SAMPLES) {
        history->count /= 2;
        for (size_t i = 0; i < history->count; i++)
            history->samples[i] = history->samples[2 * i + 1];
        history->spacing = last / (double)history->count;
    }
    sample.cpu_seconds = measure_family(app, history);
    history->samples[history->count++] = sample;
}

/* The CPU time falls when the app is restarted, because the new process counts from 0. */
double history_cpu_use(const History *history, size_t index)
{
    const HistorySample *now = &history->samples[index],
                        before = index ? now[-1] : (HistorySample){0};
    double used = now->cpu_seconds - before.cpu_seconds;
    return (used < 0 ? now->cpu_seconds : used) / (now->time - before.time);
}
