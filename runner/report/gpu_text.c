#include "base/clock.h"
#include "base/path.h"
#include "report/gpu_report.h"

#include <inttypes.h>
#include <math.h>

enum { SHOWN_KERNELS = 15, SHOWN_FAILURES = 5 };

static void write_card(Page *page, const CardUse *card)
{
    Arena *arena = page->arena;
    Words figures = {0};
    if (!isnan(card->utilisation))
        words_format(arena, &figures, "%.0f %% busy with the app", 100 * card->utilisation);
    if (!isnan(card->peak_memory_bytes))
        words_format(arena, &figures, "%s of its memory",
                     bytes_text(arena, card->peak_memory_bytes));
    if (!isnan(card->watts))
        words_format(arena, &figures, "%.0f W", card->watts);
    if (!isnan(card->joules))
        words_format(arena, &figures, "%.0f J of energy", card->joules);
    page_line(page, "  %s at %s: %s", card->name, card->pci, words_join(arena, figures, ", "));
}

const char *kernel_time_text(Arena *arena, double seconds, bool is_estimated, double margin)
{
    if (isnan(seconds))
        return "unknown";
    const char *time = fine_duration_text(arena, seconds);
    if (!is_estimated)
        return time;
    return margin > 0.05 * seconds
               ? text_format(arena, "about %s +/- %.0f %%", time, 100 * margin / seconds)
               : text_format(arena, "about %s", time);
}

const char *accuracy_text(Arena *arena, const GpuFacts *facts)
{
    const GpuTrace *trace = facts->trace;
    const double short_kernel_seconds = 50e-6;
    Words sentences = {0};
    words_format(arena, &sentences, "Tracing itself took %s %s.",
                 trace->cost.is_lower_bound ? "at least" : "about",
                 fine_duration_text(arena, trace->cost.seconds));
    if (times_are_estimated(trace))
        words_format(arena, &sentences,
                     "The counts are exact. Times with \"about\" are estimates from %" PRIu64
                     " timed launches; --gpu-timeline times them all, but slows the app.",
                     trace->timed_launches);
    if (isnan(trace->kernel_seconds))
        words_add(arena, &sentences, "This driver does not time its kernels.");
    else if (text_equal(trace->api, "opencl") && !facts->cpu_shown_as_gpu &&
             trace->kernel_seconds < short_kernel_seconds * (double)trace->launches)
        words_add(arena, &sentences,
                  "Kernels this short read too long, since timing one adds a few microseconds.");
    return words_join(arena, sentences, " ");
}

static void write_kernels(Page *page, const GpuTrace *trace)
{
    if (trace->kernels.count)
        page_line(page, "Kernels:");
    for (size_t i = 0; i < trace->kernels.count && i < SHOWN_KERNELS; i++) {
        const NamedCount *kernel = &trace->kernels.items[i];
        page_line(page, "  %*s %9" PRIu64 " x  %.100s", times_are_estimated(trace) ? 24 : 9,
                  kernel_time_text(page->arena, kernel->timed ? kernel->seconds : NAN,
                                   kernel->passed_over, kernel->margin),
                  kernel->count, kernel->name);
    }
    if (trace->kernels.count > SHOWN_KERNELS)
        page_line(page, "  and %zu more in report.json", trace->kernels.count - SHOWN_KERNELS);
}

/* The driver's own messages often say more than the call's error does. */
static void write_failures(Page *page, const GpuTrace *trace)
{
    size_t count = 0;
    FOR_EACH (calls, trace->failures) {
        if (calls->is_routine && !text_equal(calls->call, CONTEXT_CALLBACK))
            continue;
        if (!count)
            page_line(page, "GPU calls that failed, the earliest first:");
        if (count++ < SHOWN_FAILURES)
            page_line(page, "  %9" PRIu64 " x  %.300s%s", calls->count,
                      failed_calls_text(page->arena, calls),
                      calls->worked_later ? "; it worked later" : "");
    }
    if (count > SHOWN_FAILURES)
        page_line(page, "  and %zu more in report.json", count - SHOWN_FAILURES);
}

static void write_times(Page *page, const GpuFacts *facts, double wall)
{
    Arena *arena = page->arena;
    const GpuTrace *trace = facts->trace;
    page_line(page, "Copied: %s to the GPU, %s from it, %s within it.",
              bytes_text(arena, (double)trace->copied_bytes[COPY_TO_DEVICE]),
              bytes_text(arena, (double)trace->copied_bytes[COPY_TO_HOST]),
              bytes_text(arena, (double)trace->copied_bytes[COPY_ON_DEVICE]));
    page_line(page, "Time budget:");
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
        page_line(page, "  %9s %5.1f %%  %s",
                  fine_duration_text(arena, facts->budget.seconds[part]),
                  100 * facts->budget.seconds[part] / wall, budget_names[part].label);
    page_line(page, "%s", budget_sentence(arena, &facts->budget, trace));
    bool spins = trace->cpu_while_waiting > trace->waited_seconds / 2 && !trace->waits_block;
    if (trace->waited_seconds >= 0.001)
        page_line(page, "While waiting for %s, its threads used %s of CPU time%s.",
                  fine_duration_text(arena, trace->waited_seconds),
                  fine_duration_text(arena, trace->cpu_while_waiting),
                  spins && text_equal(trace->api, "cuda")
                      ? "; --gpu-wait block shows what sleeping would save"
                      : "");
    page_line(page, "%s", accuracy_text(arena, facts));
}

void write_gpu(Page *page, const Report *report)
{
    static const char *const words[] = {[UNKNOWN] = "unknown", [NO] = "no", [YES] = "yes"};
    const GpuFacts *facts = report->observation ? report->observation->gpu : NULL;
    const GpuAnswer *answer = &report->verdict->gpu;
    /* A CPU task that left the GPU alone gets no line about it. */
    if (!facts ||
        !(facts->trace || facts->outside.device_files.count || task_uses_gpu(report->task)))
        return;
    page_line(page, "GPU used: %s%s%s; %s.", words[answer->used], answer->api ? ", with " : "",
              answer->api ? api_title(answer->api) : "", answer->evidence);
    FOR_EACH (card, facts->outside.cards)
        if (card_may_be_apps(&facts->outside, card))
            write_card(page, card);
    bool has_passed = cause_verdict(report->verdict->cause) == VERDICT_PASS;
    bool is_traced = facts->trace && facts->trace->probes.count;
    if (is_traced && (facts->options.trace || !has_passed))
        write_failures(page, facts->trace);
    if (is_traced && facts->options.trace)
        write_kernels(page, facts->trace);
    /* The times of a run that failed say nothing of the app's speed. */
    if (is_traced && facts->options.trace && has_passed)
        write_times(page, facts, report->observation->time.wall);
    if (facts->programs.count && (facts->options.trace || !has_passed))
        page_line(
            page, "OpenCL programs and build logs: %s",
            shown_path(page->arena, path_join(page->arena, facts->run_directory, PROGRAMS_FOLDER)));
    if (facts->timeline)
        page_line(page, "Timeline: %s (open it at ui.perfetto.dev)",
                  shown_path(page->arena, facts->timeline));
}
