#include "report/gpu_report.h"

#include <math.h>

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

static json_t *kernels_json(const GpuTrace *trace)
{
    json_t *kernels = json_array();
    FOR_EACH (kernel, trace->kernels)
        json_append(kernels, "{s:o s:I s:o s:I s:b s:o}", "name", json_text(kernel->name), "count",
                    (json_int_t)kernel->count, "seconds",
                    json_known_real(kernel->timed ? kernel->seconds : NAN), "timed",
                    (json_int_t)kernel->timed, "estimated", kernel->timed && kernel->passed_over,
                    "margin_seconds", json_known_real(kernel->timed ? kernel->margin : NAN));
    return kernels;
}

/* This list has one entry for each text, whatever the kernels, with the most frequent first. */
static json_t *errors_json(Arena *arena, FailedCallsList failures)
{
    json_t *errors = json_array();
    FOR_EACH (sum, failures_by_text(arena, failures))
        json_append(errors, "{s:o s:I}", "text",
                    json_text(text_format(arena, "%s: %s", sum->call, sum->error)), "count",
                    (json_int_t)sum->count);
    return errors;
}

static json_t *failed_calls_json(Arena *arena, FailedCallsList failures)
{
    json_t *list = json_array();
    FOR_EACH (calls, failures)
        json_append(list, "{s:o s:o s:o s:o s:o s:o s:I s:b s:b}", "text",
                    json_text(failed_calls_text(arena, calls)), "call", json_text(calls->call),
                    "error", json_text(calls->error), "kernel", json_text(calls->kernel),
                    "argument", calls->argument < 0 ? json_null() : json_integer(calls->argument),
                    "argument_name", json_text(calls->argument_name), "count",
                    (json_int_t)calls->count, "routine", calls->is_routine, "worked_later",
                    calls->worked_later);
    return list;
}

static json_t *programs_json(KeptBuilds programs)
{
    json_t *list = json_array();
    FOR_EACH (program, programs)
        json_append(list, "{s:I s:s s:s s:o s:o s:o s:o s:b}", "number",
                    (json_int_t)program->number, "step", build_step_word(program->step), "outcome",
                    build_outcome_word(program->outcome), "source", json_text(program->code_file),
                    "options", json_text(program->options_file), "log",
                    json_text(program->log_file), "error",
                    json_text(program->first_error ? program->first_error : program->error), "cut",
                    program->is_cut);
    return list;
}

static void add_trace(Arena *arena, json_t *object, const GpuFacts *facts)
{
    const GpuTrace *trace = facts->trace;
    const uint64_t *copied = trace->copied_bytes;
    json_object_update_new(
        object,
        json_pack("{s:I s:o s:o s:o s:{s:I s:I s:I} s:o s:{s:f s:f s:b} s:o s:o}", "launches",
                  (json_int_t)(trace->launches & INT64_MAX), "kernels", kernels_json(trace),
                  "kernel_seconds", json_known_real(trace->kernel_seconds), "busy_seconds",
                  json_known_real(trace->busy_seconds), "bytes_copied", "to_device",
                  (json_int_t)copied[COPY_TO_DEVICE], "to_host", (json_int_t)copied[COPY_TO_HOST],
                  "on_device", (json_int_t)copied[COPY_ON_DEVICE], "errors",
                  errors_json(arena, trace->failures), "waiting", "seconds", trace->waited_seconds,
                  "cpu_seconds", trace->cpu_while_waiting, "blocking", trace->waits_block,
                  "opencl_devices", json_words(trace->devices), "explanation",
                  json_text(budget_sentence(arena, &facts->budget, trace))));
    json_object_update_new(
        object,
        json_pack("{s:b s:I s:{s:f s:b} s:o s:o s:o s:o}", "estimated", times_are_estimated(trace),
                  "graph_launches", (json_int_t)trace->graph_launches, "probe_cost", "seconds",
                  trace->cost.seconds, "at_least", trace->cost.is_lower_bound, "accuracy",
                  json_text(accuracy_text(arena, facts)), "failed_calls",
                  failed_calls_json(arena, trace->failures), "programs",
                  programs_json(facts->programs), "cupti", json_text(trace->cupti)));
}

static json_t *forced_json(ForceResults results)
{
    json_t *forced = json_object();
    FOR_EACH (result, results) {
        json_t *object =
            json_pack("{s:I s:I s:I s:o}", "calls", (json_int_t)result->calls, "changed",
                      (json_int_t)result->changed, "skipped", (json_int_t)result->skipped,
                      "callers", json_words(result->callers));
        if (result->kind == FORCE_FULL_WAITS)
            json_object_update_new(
                object, json_pack("{s:I s:I}", "early_writes", (json_int_t)result->early_writes,
                                  "early_other_waits", (json_int_t)result->early_other_waits));
        if (result->counts_launches)
            json_object_set_new(object, "launches", json_integer((json_int_t)result->launches));
        json_object_set_new(forced, force_name(result->kind), object);
    }
    return forced;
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
                                             facts->cpu_shown_as_gpu, "probes",
                                             json_words(trace ? trace->probes : (Words){0}),
                                             "timeline", json_text(facts->timeline)));
    if (facts->forced.count)
        json_object_set_new(object, "forced", forced_json(facts->forced));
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
