#include "batch/resources.h"

#include "inspect/memory.h"

#include <math.h>

/* A sleeping app costs only two small processes of ours, so many are allowed. Under a tool few are,
 * because the tool has yet to write its report. */
enum { SLEEPING_PER_PROCESSOR = 20, MOST_SLEEPING = 400 };

Host host_for(Arena *arena, const BatchPlan *plan)
{
    const BatchOptions *options = plan->options;
    Host host = {.processors = options->jobs, .memory_bytes = available_memory()};
    LIST_EXTEND(arena, &host.devices, options->devices);
    if (!host.devices.count)
        *LIST_ADD(arena, &host.devices) = 0;
    if (!host.processors)
        host.processors = is_benchmark(options) ? 1 : (long)host.devices.count;
    size_t sleeping =
        (size_t)host.processors * (plan->replay->tool.count ? 2 : SLEEPING_PER_PROCESSOR);
    host.most_sleeping = sleeping < MOST_SLEEPING ? sleeping : MOST_SLEEPING;
    return host;
}

static long processors_for(const Host *host, const ResourceNeeds *needs)
{
    return (long)fmin(fmax(ceil(needs->processors), 1), (double)host->processors);
}

long idle_processors(const Host *host)
{
    long idle = host->processors;
    FOR_EACH (claim, host->claims)
        if (claim->status.state == WORKER_RUNNING)
            idle -= processors_for(host, &claim->status.needs);
    return idle;
}

size_t claims_in_state(const Host *host, WorkerState state)
{
    size_t count = 0;
    FOR_EACH (claim, host->claims)
        count += claim->status.state == state;
    return count;
}

/* A claim without assigned devices needed more than the host has, and so holds them all. */
static double load_of(const Host *host, long device)
{
    double load = 0;
    FOR_EACH (claim, host->claims) {
        const WorkerStatus *status = &claim->status;
        bool holds_gpu =
            status->state >= WORKER_RUNNING && status->needs.gpus > 0 && !status->gpu_has_room;
        bool uses = !claim->assigned.count;
        for (size_t i = 0; i < claim->assigned.count; i++)
            uses |= claim->assigned.devices[i] == device;
        load += holds_gpu && uses ? fmin(status->needs.gpus, 1) : 0;
    }
    return load;
}

static bool choose_devices(const Host *host, ResourceClaim *claim)
{
    double share = fmin(claim->status.needs.gpus, 1);
    size_t wanted = (size_t)ceil(claim->status.needs.gpus), found = 0;
    const long *emptiest = NULL;
    FOR_EACH (device, host->devices) {
        if (load_of(host, *device) + share > 1.001)
            continue;
        if (!emptiest || load_of(host, *device) < load_of(host, *emptiest))
            emptiest = device;
        if (found < wanted && found < MOST_DEVICES_OF_A_TASK)
            claim->assigned.devices[found++] = *device;
    }
    if (wanted == 1 && emptiest)
        claim->assigned.devices[0] = *emptiest;
    claim->assigned.count = found == wanted ? found : 0;
    return found == wanted || found == host->devices.count;
}

static bool memory_suffices(const Host *host, const ResourceNeeds *needs)
{
    double promised = 0, wanted = fmax(needs->memory_bytes, host->largest_app_bytes);
    size_t running = claims_in_state(host, WORKER_RUNNING),
           sleeping = claims_in_state(host, WORKER_SLEEPING);
    FOR_EACH (claim, host->claims)
        promised += claim->status.state == WORKER_RUNNING ? claim->status.needs.memory_bytes : 0;
    if (running && promised + needs->memory_bytes > host->memory_bytes)
        return false;
    /* The running apps may not have reached their full size yet, so room is left for each. */
    return !sleeping ||
           available_memory() >= wanted * (double)(running + 1) + host->memory_bytes / 10;
}

bool claim_fits(const Host *host, ResourceClaim *claim)
{
    return processors_for(host, &claim->status.needs) <= idle_processors(host) &&
           claims_in_state(host, WORKER_SLEEPING) < host->most_sleeping &&
           (claim->status.needs.gpus <= 0 || choose_devices(host, claim)) &&
           memory_suffices(host, &claim->status.needs);
}
