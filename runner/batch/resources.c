#include "batch/resources.h"

#include "inspect/memory.h"

#include <math.h>

/* A sleeping app costs two small processes of ours. Under a tool, its report is yet to be written.
 */
enum { SLEEPERS_PER_PROCESSOR = 20, MOST_SLEEPERS = 400 };

Host host_for(Arena *arena, const BatchPlan *plan)
{
    const BatchOptions *options = plan->options;
    Host host = {.processors = options->jobs, .memory_bytes = available_memory()};
    FOR_EACH (device, options->devices)
        *LIST_ADD(arena, &host.devices) = *device;
    if (!host.devices.count)
        *LIST_ADD(arena, &host.devices) = 0;
    if (!host.processors)
        host.processors = is_benchmark(options) ? 1 : (long)host.devices.count;
    size_t sleepers =
        (size_t)host.processors * (plan->replay->tool.count ? 2 : SLEEPERS_PER_PROCESSOR);
    host.most_sleepers = sleepers < MOST_SLEEPERS ? sleepers : MOST_SLEEPERS;
    return host;
}

static long processors_for(const Host *host, const Needs *needs)
{
    return (long)fmin(fmax(ceil(needs->processors), 1), (double)host->processors);
}

long idle_processors(const Host *host, Seats seats)
{
    long idle = host->processors;
    FOR_EACH (seat, seats)
        if (seat->state == SEAT_RUNNING)
            idle -= processors_for(host, &seat->needs);
    return idle;
}

size_t seats_in_state(Seats seats, unsigned state)
{
    size_t count = 0;
    FOR_EACH (seat, seats)
        count += seat->state == state;
    return count;
}

/* A seat with no devices of its own is one that needed more than there are, and has them all. */
static double load_of(Seats seats, long device)
{
    double load = 0;
    FOR_EACH (seat, seats) {
        bool uses = seat->holds_gpu && !seat->grant.count;
        for (size_t i = 0; seat->holds_gpu && i < seat->grant.count; i++)
            uses |= seat->grant.devices[i] == device;
        load += uses ? fmin(seat->needs.gpus, 1) : 0;
    }
    return load;
}

static bool choose_devices(const Host *host, Seats seats, Seat *seat)
{
    double share = fmin(seat->needs.gpus, 1);
    size_t wanted = (size_t)ceil(seat->needs.gpus), found = 0;
    const long *emptiest = NULL;
    FOR_EACH (device, host->devices) {
        if (load_of(seats, *device) + share > 1.001)
            continue;
        if (!emptiest || load_of(seats, *device) < load_of(seats, *emptiest))
            emptiest = device;
        if (found < wanted && found < MOST_DEVICES_OF_A_TASK)
            seat->grant.devices[found++] = *device;
    }
    if (wanted == 1 && emptiest)
        seat->grant.devices[0] = *emptiest;
    seat->grant.count = found == wanted ? found : 0;
    return found == wanted || found == host->devices.count;
}

static bool memory_suffices(const Host *host, Seats seats, const Needs *needs)
{
    double promised = 0, wanted = fmax(needs->memory_bytes, host->largest_app);
    size_t running = seats_in_state(seats, SEAT_RUNNING),
           sleeping = seats_in_state(seats, SEAT_SLEEPING);
    FOR_EACH (seat, seats)
        promised += seat->state == SEAT_RUNNING ? seat->needs.memory_bytes : 0;
    if (running && promised + needs->memory_bytes > host->memory_bytes)
        return false;
    /* Those that run may not have grown to their size yet. */
    return !sleeping ||
           available_memory() >= wanted * (double)(running + 1) + host->memory_bytes / 10;
}

bool try_to_seat(const Host *host, Seats seats, Seat *seat)
{
    return processors_for(host, &seat->needs) <= idle_processors(host, seats) &&
           seats_in_state(seats, SEAT_SLEEPING) < host->most_sleepers &&
           (seat->needs.gpus <= 0 || choose_devices(host, seats, seat)) &&
           memory_suffices(host, seats, &seat->needs);
}
