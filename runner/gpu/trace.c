#include "gpu/trace.h"

#include "base/clock.h"
#include "inspect/process.h"
#include "inspect/symbols.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const probe_words[] = {"cuda", "opencl"};

static const char *bounded_text(Arena *arena, const char *text, size_t room)
{
    return text_slice(arena, text, strnlen(text, room < 1000 ? room : 1000));
}

const char *tally_name(Arena *arena, const Ledger *ledger, TallyId id)
{
    if (id < TALLY_KINDS)
        return "(others)";
    uint32_t offset = id < LEDGER_TALLIES ? ledger->tallies[id].text_offset : UINT32_MAX;
    if (offset >= LEDGER_TEXT_BYTES)
        return "?";
    return demangled(arena, bounded_text(arena, ledger->text + offset, LEDGER_TEXT_BYTES - offset));
}

static int by_weight(const void *a, const void *b)
{
    const Counted *left = a, *right = b;
    if (left->seconds != right->seconds)
        return left->seconds < right->seconds ? 1 : -1;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return strcmp(left->name, right->name);
}

/* Launches are counted as they are made, and timed as they end. Those of a graph are only timed. */
static Counts counts_of_kind(Arena *arena, const Ledger *ledger, TallyKind kind)
{
    Counts counts = {0};
    for (TallyId id = 1; id < LEDGER_TALLIES; id++) {
        const Tally *tally = &ledger->tallies[id];
        uint64_t count = tally->count & INT64_MAX >> 16, timed = tally->timed & INT64_MAX >> 16;
        if ((id < TALLY_KINDS ? id : tally->kind) == kind && (count || timed))
            *LIST_ADD(arena, &counts) =
                (Counted){tally_name(arena, ledger, id), count > timed ? count : timed, timed,
                          (double)tally->device_ns / 1e9};
    }
    if (counts.count)
        qsort(counts.items, counts.count, sizeof *counts.items, by_weight);
    return counts;
}

static void read_probes(Arena *arena, const Ledger *ledger, GpuTrace *trace)
{
    uint64_t most = 0;
    for (ProbeKind kind = 0; kind < PROBE_COUNT; kind++) {
        const ProbeState *probe = &ledger->probes[kind];
        if (*probe->problem)
            words_format(arena, &trace->problems, "the %s probe traced nothing: %s",
                         probe_words[kind],
                         bounded_text(arena, probe->problem, sizeof probe->problem));
        if (!probe->announced || *probe->problem)
            continue;
        words_add(arena, &trace->probes, probe_words[kind]);
        if (probe->launches >= most) {
            trace->api = probe_words[kind];
            most = probe->launches;
        }
    }
    if (ledger->lanes_ran_out)
        words_format(arena, &trace->problems,
                     "the probes time the calls of %d threads at once, and the app had more",
                     LEDGER_LANES);
}

static double time_in_calls(const Lane *lane)
{
    double total = 0;
    for (Part part = PART_HOST + 1; part < PART_COUNT; part++)
        total += (double)lane->ns[part];
    return total;
}

static void read_lanes(Arena *arena, const Ledger *ledger, GpuTrace *trace)
{
    Lane *working = arena_alloc(arena, sizeof *working);
    trace->working = working;
    FOR_EACH_ROW (lane, ledger->lanes) {
        if (!lane->first)
            continue;
        double copying = (double)lane->ns[PART_COPY];
        double behind_kernels = fmin((double)lane->copy_wait_ns, copying);
        trace->waited_seconds += ((double)lane->ns[PART_WAIT] + behind_kernels) / 1e9;
        trace->cpu_while_waiting +=
            ((double)lane->cpu_ns[PART_WAIT] +
             (double)lane->cpu_ns[PART_COPY] * behind_kernels / fmax(copying, 1)) /
            1e9;
        if (!working->first || lane->launches > working->launches ||
            (lane->launches == working->launches && time_in_calls(lane) > time_in_calls(working)))
            memcpy(working, lane, sizeof *lane);
    }
}

GpuTrace trace_read(Arena *arena, const Ledger *ledger)
{
    GpuTrace trace = {.kernels = counts_of_kind(arena, ledger, TALLY_KERNEL),
                      .errors = counts_of_kind(arena, ledger, TALLY_ERROR),
                      .launches_on_processor = ledger->cpu_launches,
                      .busy_seconds = (double)ledger->busy_ns / 1e9,
                      .presented = ledger->presented,
                      .waits_block = ledger->waits_block};
    read_probes(arena, ledger, &trace);
    read_lanes(arena, ledger, &trace);
    FOR_EACH (kernel, trace.kernels) {
        trace.launches += kernel->count;
        trace.timed_launches += kernel->timed;
        trace.kernel_seconds += kernel->seconds;
    }
    Counts devices = counts_of_kind(arena, ledger, TALLY_DEVICE);
    FOR_EACH (device, devices)
        words_add(arena, &trace.devices, device->name);
    for (CopyDirection way = 0; way < COPY_DIRECTIONS; way++)
        trace.copied_bytes[way] = ledger->copied_bytes[way] & INT64_MAX;
    return trace;
}

GpuState trace_in_flight(Arena *arena, const Ledger *ledger, pid_t thread)
{
    const Lane *chosen = NULL;
    FOR_EACH_ROW (lane, ledger->lanes)
        if (lane->depth && process_is_running(lane->thread, 0) &&
            (!chosen || lane->thread == thread))
            chosen = lane;
    TallyId kernel = ledger->running_kernel;
    GpuState flight = {.kernel = kernel ? tally_name(arena, ledger, kernel) : NULL};
    if (!chosen)
        return flight;
    flight.call = tally_name(arena, ledger, chosen->calls[0].call);
    flight.is_awaited = kernel && !ledger->cpu_launches && chosen->calls[0].part >= PART_ALLOCATE;
    for (uint32_t i = 0; !flight.kernel && i < chosen->depth && i < LANE_DEPTH; i++)
        if (chosen->calls[i].kernel)
            flight.kernel = tally_name(arena, ledger, chosen->calls[i].kernel);
    return flight;
}

void trace_flush(Ledger *ledger)
{
    bool has_collector =
        ledger->probes[PROBE_CUDA].launches || ledger->probes[PROBE_OPENCL].launches;
    uint32_t asked = ++ledger->flush_asked;
    for (double end = monotonic_seconds() + 0.4;
         has_collector && ledger->flush_served != asked && monotonic_seconds() < end;)
        sleep_seconds(0.005);
}
