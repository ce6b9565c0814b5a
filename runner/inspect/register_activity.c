#include "inspect/register_activity.h"

#include "inspect/gpu.h"
#include "inspect/registers.h"

enum { SAMPLES = 12, MOST_ATTEMPTS = 16, MOST_THREADS = 2 };
/* A register counts if it has so many different values. It may hold a constant in between. */
enum { LEAST_VALUES = SAMPLES / 2, LEAST_REGISTERS = 3 };

static bool only_waits_there(const Frame *frame)
{
    return is_gpu_driver(frame->module) ||
           (is_runtime_library(frame->module) && !starts_with(frame->module, "libm"));
}

static size_t distinct_values(const Registers *samples, int number)
{
    size_t count = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t earlier = 0;
        while (samples[earlier].values[number] != samples[i].values[number])
            earlier++;
        count += earlier == i;
    }
    return count;
}

static bool thread_computes(Dwfl *symbols, pid_t thread)
{
    SCOPED_ARENA(scratch);
    Registers samples[SAMPLES];
    size_t count = 0, waiting = 0, changing = 0;
    for (int attempt = 0; count < SAMPLES; attempt++) {
        if (attempt == MOST_ATTEMPTS)
            return false;
        if (!registers_by_sample(&scratch, thread, &samples[count]))
            continue;
        Frame frame = frame_at(&scratch, symbols, samples[count++].program_counter);
        waiting += only_waits_there(&frame);
    }
    for (int number = 0; number < DWARF_REGISTERS; number++)
        changing += distinct_values(samples, number) >= LEAST_VALUES;
    return !waiting && changing >= LEAST_REGISTERS;
}

bool registers_keep_changing(pid_t pid)
{
    SCOPED_ARENA(scratch);
    AUTO_SYMBOLS Dwfl *symbols = symbols_of_process(pid);
    int tried = 0;
    ProcessStatus status;
    FOR_EACH (thread, process_threads(&scratch, pid))
        if (symbols && process_status(pid, *thread, &status) && status.state == 'R' &&
            tried++ < MOST_THREADS && thread_computes(symbols, *thread))
            return true;
    return false;
}
