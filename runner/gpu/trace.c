#include "gpu/trace.h"

#include "base/clock.h"
#include "inspect/namespaces.h"
#include "inspect/symbols.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const char *const api_names[] = {"cuda", "opencl"};

const char *counter_name(Arena *arena, const ProbeMemory *shared, CounterId id)
{
    if (id < COUNTER_KINDS)
        return "(others)";
    uint32_t offset = id < MOST_COUNTERS ? shared->counters[id].text_offset : UINT32_MAX;
    if (offset >= COUNTER_TEXT_BYTES)
        return "?";
    int length = (int)MIN(COUNTER_TEXT_BYTES - offset, 1000);
    return demangled(arena, text_format(arena, "%.*s", length, shared->text + offset));
}

uint64_t trusted_count(uint64_t count)
{
    return count & INT64_MAX >> 16;
}

uint64_t launches_made(const ProbeMemory *shared)
{
    uint64_t sum = 0;
    FOR_EACH_ROW (probe, shared->probes)
        sum += trusted_count(probe->launches) + trusted_count(probe->graph_launches);
    return sum;
}

static int by_time_then_count(const void *a, const void *b)
{
    const NamedCount *left = a, *right = b;
    if (left->seconds != right->seconds)
        return left->seconds < right->seconds ? 1 : -1;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return strcmp(left->name, right->name);
}

/* A kernel is counted when it is launched, and timed when it ends. The kernels of a CUDA graph are
 * only timed, so the larger of the two numbers is the count. */
static NamedCounts counts_of_kind(Arena *arena, const ProbeMemory *shared, CounterKind kind)
{
    NamedCounts counts = {0};
    for (CounterId id = 1; id < MOST_COUNTERS; id++) {
        const Counter *counter = &shared->counters[id];
        uint64_t count = trusted_count(counter->count), timed = trusted_count(counter->timed);
        if ((id < COUNTER_KINDS ? id : counter->kind) != kind || !(count || timed))
            continue;
        double variance = isfinite(counter->variance) ? fmax(counter->variance, 0) : 0;
        *LIST_ADD(arena, &counts) = (NamedCount){counter_name(arena, shared, id),
                                                 MAX(count, timed),
                                                 timed,
                                                 trusted_count(counter->passed_over),
                                                 trusted_count(counter->without_time),
                                                 (double)counter->device_ns / 1e9,
                                                 2 * sqrt(variance) / 1e9};
    }
    LIST_SORT(counts, by_time_then_count);
    return counts;
}

/* Many a CUDA app lists OpenCL's devices too, and NVIDIA's OpenCL starts CUDA. Neither makes it an
 * app of that API, and neither says anything of its kernels if the other probe could not trace. */
static void read_probes(Arena *arena, const ProbeMemory *shared, GpuTrace *trace)
{
    uint64_t most = 0;
    FOR_EACH_ROW (probe, shared->probes)
        if (*probe->problem)
            words_format(arena, &trace->problems, "the %s probe traced nothing: %s",
                         api_names[probe - shared->probes], SHARED_TEXT(arena, probe->problem));
    for (ProbeKind kind = 0; kind < PROBE_COUNT; kind++) {
        const ProbeState *probe = &shared->probes[kind];
        if (!probe->is_loaded || *probe->problem || (trace->problems.count && !probe->is_used))
            continue;
        words_add(arena, &trace->probes, api_names[kind]);
        trace->graph_launches += trusted_count(probe->graph_launches);
        uint64_t launches = probe->launches + probe->graph_launches;
        if (probe->is_used && (!trace->api || launches > most)) {
            trace->api = api_names[kind];
            most = launches;
        }
    }
    if (shared->too_many_threads)
        words_format(arena, &trace->problems,
                     "the probes time the calls of %d threads at once, and the app had more",
                     MOST_TIMED_THREADS);
}

static double time_in_calls(const ThreadTimes *thread)
{
    double total = 0;
    for (CallKind kind = CALL_HOST + 1; kind < CALL_KINDS; kind++)
        total += (double)thread->ns[kind];
    return total;
}

static void read_threads(Arena *arena, const ProbeMemory *shared, GpuTrace *trace)
{
    ThreadTimes *busiest = arena_alloc(arena, sizeof *busiest);
    trace->busiest = busiest;
    FOR_EACH_ROW (thread, shared->threads) {
        if (!thread->first_call_at)
            continue;
        double copying = (double)thread->ns[CALL_COPY];
        double behind_kernels = fmin((double)thread->copy_wait_ns, copying);
        trace->waited_seconds += ((double)thread->ns[CALL_WAIT] + behind_kernels) / 1e9;
        trace->cpu_while_waiting +=
            ((double)thread->cpu_ns[CALL_WAIT] +
             (double)thread->cpu_ns[CALL_COPY] * behind_kernels / fmax(copying, 1)) /
            1e9;
        if (!busiest->first_call_at || thread->launches > busiest->launches ||
            (thread->launches == busiest->launches &&
             time_in_calls(thread) > time_in_calls(busiest)))
            memcpy(busiest, thread, sizeof *thread);
    }
}

GpuTrace trace_read(Arena *arena, const ProbeMemory *shared)
{
    GpuTrace trace = {.kernels = counts_of_kind(arena, shared, COUNTER_KERNEL),
                      .failures = failed_calls_read(arena, shared),
                      .cupti = SHARED_TEXT(arena, shared->cupti_in_use),
                      .launches_on_processor = shared->cpu_launches,
                      .busy_seconds = (double)shared->busy_ns / 1e9,
                      .waits_block = shared->waits_block};
    read_probes(arena, shared, &trace);
    read_threads(arena, shared, &trace);
    FOR_EACH (kernel, trace.kernels) {
        trace.launches += kernel->count;
        trace.timed_launches += kernel->timed;
        trace.launches_passed_over += kernel->passed_over;
        trace.launches_without_time += kernel->without_time;
        trace.kernel_seconds += kernel->seconds;
    }
    if (trace.launches && !trace.timed_launches)
        trace.kernel_seconds = trace.busy_seconds = NAN;
    trace.flood = flood_size(trace.failures);
    trace.cost = tracing_cost(shared, trace.busiest);
    FOR_EACH (device, counts_of_kind(arena, shared, COUNTER_DEVICE))
        words_add(arena, &trace.devices, device->name);
    for (CopyDirection direction = 0; direction < COPY_DIRECTIONS; direction++)
        trace.copied_bytes[direction] = shared->copied_bytes[direction] & INT64_MAX;
    return trace;
}

bool times_are_estimated(const GpuTrace *trace)
{
    return trace->timed_launches && trace->launches_passed_over;
}

/* Gives a kernel's name, or "a or b" if the sampling leaves open which is running, or NULL. */
static const char *running_kernels(Arena *arena, const ProbeMemory *shared)
{
    Words names = {0};
    FOR_EACH_ROW (kernel, shared->running.kernels)
        if (*kernel)
            words_add(arena, &names,
                      *kernel == COUNTER_KERNEL ? "another" : counter_name(arena, shared, *kernel));
    return names.count ? words_join(arena, names, " or ") : NULL;
}

GpuState trace_in_flight(Arena *arena, const ProbeMemory *shared, pid_t tid, pid_t container)
{
    const ThreadTimes *chosen = NULL;
    FOR_EACH_ROW (thread, shared->threads) {
        pid_t id = container && thread->depth ? outer_id(container, thread->tid) : thread->tid;
        if (thread->depth && process_is_running(id, 0) && (!chosen || id == tid))
            chosen = thread;
    }
    /* In a flood, a call that happens to be under way is not stuck. */
    if (flood_size(failed_calls_read(arena, shared)))
        return (GpuState){0};
    GpuState state = {.kernel = running_kernels(arena, shared)};
    if (!chosen)
        return state;
    state.call = counter_name(arena, shared, chosen->calls[0].call);
    state.is_awaited =
        state.kernel && !shared->cpu_launches && chosen->calls[0].kind >= CALL_ALLOCATE;
    for (uint32_t i = 0; !state.kernel && i < chosen->depth && i < MOST_OPEN_CALLS; i++)
        if (chosen->calls[i].kernel)
            state.kernel = counter_name(arena, shared, chosen->calls[i].kernel);
    return state;
}

void trace_flush(ProbeMemory *shared)
{
    bool has_collector = launches_made(shared);
    uint32_t asked = ++shared->flush_asked;
    for (double end = monotonic_seconds() + 0.4;
         has_collector && shared->flush_served != asked && monotonic_seconds() < end;)
        sleep_seconds(0.005);
}
