#include "report/gpu_report.h"

static json_t *cards_json(const GpuUse *seen)
{
    json_t *cards = json_array();
    FOR_EACH (card, seen->cards)
        if (card_may_be_apps(seen, card))
            json_append(cards, "{s:o s:o s:o s:o s:o s:o}", "name", json_text(card->name), "pci",
                        json_text(card->pci), "utilisation", json_known_real(card->utilisation),
                        "memory_bytes", json_known_count(card->peak_memory_bytes), "watts",
                        json_known_real(card->watts), "joules", json_known_real(card->joules));
    return cards;
}

static void add_trace(Arena *arena, json_t *object, const GpuFacts *facts)
{
    const GpuTrace *trace = facts->trace;
    json_t *kernels = json_array(), *errors = json_array();
    FOR_EACH (kernel, trace->kernels)
        json_append(kernels, "{s:o s:I s:o s:I}", "name", json_text(kernel->name), "count",
                    (json_int_t)kernel->count, "seconds",
                    kernel->timed ? json_real(kernel->seconds) : json_null(), "timed",
                    (json_int_t)kernel->timed);
    FOR_EACH (error, trace->errors)
        json_append(errors, "{s:o s:I}", "text", json_text(error->name), "count",
                    (json_int_t)error->count);
    const uint64_t *copied = trace->copied_bytes;
    json_object_update_new(
        object,
        json_pack("{s:I s:o s:f s:f s:{s:I s:I s:I} s:o s:{s:f s:f s:b} s:o s:o}", "launches",
                  (json_int_t)(trace->launches & INT64_MAX), "kernels", kernels, "kernel_seconds",
                  trace->kernel_seconds, "busy_seconds", trace->busy_seconds, "bytes_copied",
                  "to_device", (json_int_t)copied[COPY_TO_DEVICE], "to_host",
                  (json_int_t)copied[COPY_TO_HOST], "on_device", (json_int_t)copied[COPY_ON_DEVICE],
                  "errors", errors, "waiting", "seconds", trace->waited_seconds, "cpu_seconds",
                  trace->cpu_while_waiting, "blocking", trace->waits_block, "opencl_devices",
                  json_words(trace->devices), "explanation",
                  json_text(budget_sentence(arena, &facts->budget, trace->busy_seconds))));
}

json_t *gpu_json(Arena *arena, const Report *report)
{
    const GpuAnswer *answer = &report->verdict->gpu;
    const GpuFacts *facts = report->observation ? report->observation->gpu : NULL;
    json_t *object = json_pack("{s:o s:o s:o s:n s:n}", "used", json_answer(answer->used),
                               "evidence", json_text(answer->evidence), "api",
                               json_text(answer->api), "launches", "kernels");
    if (!facts)
        return object;
    const GpuTrace *trace = facts->trace;
    json_object_update_new(object, json_pack("{s:o s:o s:b s:o s:o}", "device_files",
                                             json_words(facts->outside.device_files), "cards",
                                             cards_json(&facts->outside), "cpu_as_gpu",
                                             trace && trace->cpu_shown_as_gpu, "probes",
                                             json_words(trace ? trace->probes : (Words){0}),
                                             "timeline", json_text(facts->timeline)));
    if (trace && trace->probes.count)
        add_trace(arena, object, facts);
    return object;
}

json_t *budget_json(const GpuFacts *facts)
{
    if (!facts || !facts->trace)
        return NULL;
    json_t *object = json_object();
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
        json_object_set_new(object, budget_names[part].key, json_real(facts->budget.seconds[part]));
    return object;
}
