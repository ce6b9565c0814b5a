#include "inspect/cpu_profile.h"

#include "base/clock.h"
#include "base/path.h"
#include "inspect/binary.h"
#include "inspect/gpu.h"
#include "inspect/symbols.h"

#include <stdlib.h>
#include <unistd.h>

enum { TOP_FUNCTIONS = 15, CODE_BLOCK_BYTES = 256, POLLING_BLOCKS = 12, ENOUGH_SAMPLES = 250 };

static void add_share(Arena *arena, CpuShares *shares, CpuShare more)
{
    /* The counts are in address order, so a name that recurs is among the latest. */
    for (size_t i = shares->count; i-- && shares->count - i < 8;) {
        CpuShare *share = &shares->items[i];
        if (text_equal(share->name, more.name) && text_equal(share->module, more.module)) {
            share->share += more.share;
            return;
        }
    }
    *LIST_ADD(arena, shares) = more;
}

static int larger_first(const void *a, const void *b)
{
    double first = ((const CpuShare *)a)->share, second = ((const CpuShare *)b)->share;
    return (first < second) - (first > second);
}

static void keep_largest(CpuShares *shares, size_t most)
{
    LIST_SORT(*shares, larger_first);
    if (shares->count > most)
        shares->count = most;
}

static const char *block_name(Arena *arena, uint64_t address)
{
    return text_format(arena, "+0x%llx",
                       (unsigned long long)(address - address % CODE_BLOCK_BYTES));
}

static void sum_by_name(Arena *arena, SampleCounts counts, CpuProfile *profile)
{
    AUTO_SYMBOLS Dwfl *symbols = NULL;
    FOR_EACH (count, counts) {
        if (count == counts.items || !text_equal(count->path, count[-1].path)) {
            symbols_close(&symbols);
            symbols = binary_facts(arena, count->file).packer ? NULL : symbols_of_file(count->file);
        }
        const char *module = path_name(count->path);
        uint64_t address = symbols ? file_address(symbols, count->file_offset) : count->file_offset;
        const char *function = frame_at(arena, symbols, address).function;
        double share = (double)count->count / (double)profile->samples;
        add_share(arena, &profile->modules, (CpuShare){module, NULL, share});
        add_share(arena, &profile->functions,
                  (CpuShare){function ? function : block_name(arena, address), module, share});
    }
    keep_largest(&profile->modules, SIZE_MAX);
    keep_largest(&profile->functions, TOP_FUNCTIONS);
}

static double total_share(CpuShares shares)
{
    double total = 0;
    FOR_EACH (share, shares)
        total += share->share;
    return total;
}

/* A driver that polls spends most of the time in very little code: its loop, and the clock and
 * yield calls that it makes. A driver that launches or compiles runs far more code. There must be
 * enough samples, because a handful would always fit in very little code. */
static const char *find_busy_wait(Arena *arena, SampleCounts counts, const CpuProfile *profile)
{
    const char *driver = NULL;
    FOR_EACH (module, profile->modules)
        if (!driver && is_gpu_driver(module->name) && module->share >= 0.1)
            driver = module->name;
    CpuShares blocks = {0};
    FOR_EACH (count, counts) {
        const char *module = path_name(count->path);
        if (text_equal(module, driver) ||
            matches_any("libc.so*|libc-2*|libpthread*|?vdso?", module))
            add_share(arena, &blocks,
                      (CpuShare){block_name(arena, count->file_offset), module,
                                 (double)count->count / (double)profile->samples});
    }
    double all = total_share(blocks);
    keep_largest(&blocks, POLLING_BLOCKS);
    double polling = total_share(blocks);
    return polling >= 0.5 && polling >= 0.8 * all && profile->samples >= ENOUGH_SAMPLES ? driver
                                                                                        : NULL;
}

HostTimes host_times(Arena *arena)
{
    HostTimes times = {.taken_at = monotonic_seconds()};
    Pids pids = all_processes(arena);
    ProcessStatus status;
    FOR_EACH (pid, pids)
        if (*pid != getpid() && process_status(*pid, 0, &status))
            *LIST_ADD(arena, &times.processes) =
                (ProcessTime){*pid, status.started, status.user_seconds + status.system_seconds};
    return times;
}

static CpuShares busy_others(Arena *arena, const HostTimes *before)
{
    HostTimes after = host_times(arena);
    CpuShares others = {0};
    FOR_EACH (process, after.processes) {
        double seconds = process->seconds;
        FOR_EACH (earlier, before->processes)
            if (earlier->pid == process->pid && earlier->started == process->started)
                seconds -= earlier->seconds;
        double share = seconds / (after.taken_at - before->taken_at);
        ProcessStatus status;
        if (share >= 0.1 && seconds >= 0.05 && process_status(process->pid, 0, &status))
            *LIST_ADD(arena, &others) = (CpuShare){text_copy(arena, status.name), NULL, share};
    }
    keep_largest(&others, 10);
    return others;
}

CpuProfile cpu_profile(Arena *arena, SampleCounts counts, const HostTimes *before)
{
    CpuProfile profile = {.other_processes = busy_others(arena, before)};
    FOR_EACH (count, counts)
        profile.samples += count->count;
    sum_by_name(arena, counts, &profile);
    profile.busy_wait_in = find_busy_wait(arena, counts, &profile);
    return profile;
}
