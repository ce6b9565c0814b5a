/* Decides whether the app used a GPU. A "no" needs evidence as much as a "yes" does. */
#include "judge/disturbances.h"
#include "judge/gpu_failures.h"

#include <inttypes.h>
#include <string.h>

static GpuAnswer answer(Answer used, const char *evidence)
{
    return (GpuAnswer){.used = used, .evidence = evidence};
}

static GpuAnswer answer_of_probes(Arena *arena, const GpuFacts *facts)
{
    const GpuTrace *trace = facts->trace;
    const char *outside_api = facts->outside.api;
    if (trace->launches > trace->launches_on_processor)
        return answer(YES, text_format(arena, "it launched %" PRIu64 " kernel%s%s", trace->launches,
                                       plural(trace->launches),
                                       facts->cpu_shown_as_gpu
                                           ? " on the processor, which passed for a GPU"
                                           : ""));
    if (trace->graph_launches)
        return answer(YES, text_format(arena, "it launched %" PRIu64 " graph%s of kernels",
                                       trace->graph_launches, plural(trace->graph_launches)));
    /* The app may have a second process, or use a second API, that no probe saw. */
    if (facts->outside.seen_working ||
        (outside_api && !words_contain(trace->probes, outside_api) && !facts->outside.opened_none))
        return answer(UNKNOWN, NULL);
    if (trace->launches)
        return answer(NO, "its kernels ran on an OpenCL device that is no GPU");
    return answer(NO, trace->flood ? "every launch of a kernel failed" : "it launched no kernel");
}

static GpuAnswer answer_from_outside(Arena *arena, const GpuUse *seen)
{
    if (seen->seen_working)
        return answer(YES, "the driver's counters show work by its process");
    if (seen->opened_none)
        return answer(NO, seen->host_has_gpu ? "it opened no GPU device"
                                             : "this host has no GPU device");
    if (!seen->device_files.count)
        return answer(UNKNOWN,
                      "it was not seen to open a GPU device, but may have between two looks");
    return answer(UNKNOWN,
                  text_format(arena,
                              "it opened %s, but no sample showed work; short kernels can be "
                              "missed, and --gpu-trace counts them",
                              seen->device_files.items[0]));
}

static void warn_of_idle_probes(Assessment *assessment, const GpuFacts *facts)
{
    const GpuTrace *trace = facts->trace;
    if (!trace->probes.count && !trace->problems.count)
        add_caveat(assessment,
                   "no probe was loaded, so kernels are unknown: the app started neither "
                   "CUDA nor OpenCL, is a 32-bit program, or brings its own OpenCL loader%s",
                   assessment->observation->payload
                       ? ". A static program, or an old loader in the image, has that effect too"
                       : "");
    /* Only --gpu-trace prints times that could mislead. */
    if (facts->cpu_shown_as_gpu)
        words_add(assessment->arena,
                  facts->options.trace ? &assessment->caveats : &assessment->verdict.notes,
                  "the processor passed for the GPU, so the times say nothing about a real one");
    else if (facts->options.cpu_as_gpu)
        add_caveat(assessment,
                   "--cpu-as-gpu had no effect: the app asked OpenCL for no GPU, or no "
                   "OpenCL driver for the processor, such as pocl-opencl-icd, is installed");
    if (facts->options.block_on_wait && !trace->waits_block)
        add_caveat(assessment, "--gpu-wait block had no effect: the app made no CUDA context, and "
                               "launched no OpenCL kernel");
    uint64_t accounted_for =
        trace->timed_launches + trace->launches_passed_over + trace->launches_without_time;
    if (accounted_for < trace->launches && assessment->start->ending != ENDED_AT_STOP_POINT)
        add_caveat(assessment,
                   "%" PRIu64 " of %" PRIu64 " kernels were not seen to end, and have no time",
                   trace->launches - accounted_for, trace->launches);
    const Diagnosis *hang = assessment->start->limit.diagnosis;
    if (hang && hang->gpu.kernel && trace->launches_passed_over && strstr(hang->gpu.kernel, " or "))
        add_warning(assessment, "only some launches were watched; to learn which kernel did not "
                                "end, run again with --gpu-timeline");
}

void assess_gpu_use(Assessment *assessment)
{
    const GpuFacts *facts = assessment->observation->gpu;
    GpuAnswer *gpu = &assessment->verdict.gpu;
    if (!facts)
        return;
    bool traced = facts->trace && facts->trace->probes.count;
    if (traced)
        *gpu = answer_of_probes(assessment->arena, facts);
    if (gpu->used == UNKNOWN)
        *gpu = answer_from_outside(assessment->arena, &facts->outside);
    if (facts->probe_obstacle && gpu->used != YES)
        *gpu = answer(UNKNOWN, facts->probe_obstacle);
    gpu->api = traced && facts->trace->api ? facts->trace->api : facts->outside.api;

    words_extend(assessment->arena, &assessment->verdict.warnings, facts->warnings);
    if (!assessment->start->launches.count)
        return;
    if (facts->probe_obstacle)
        add_warning(assessment, "the run was made without the GPU options, since %s",
                    facts->probe_obstacle);
    else if (facts->trace)
        warn_of_idle_probes(assessment, facts);
    if (traced)
        assess_gpu_failures(assessment, facts);
    if (facts->outside.shared_with_client)
        words_add_once(assessment->arena, &assessment->verdict.warnings, LIVE_CLIENT_WARNING);
    if (facts->wrong_card && !has_changed_card(assessment->observation))
        add_warning(assessment, "%s", facts->wrong_card);
    if (gpu->used == NO && task_uses_gpu(assessment->slot->task))
        add_caveat(assessment, "this is a GPU task, but the app did no GPU work: %s",
                   gpu->evidence);
}
