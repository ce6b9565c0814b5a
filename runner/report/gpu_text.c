#include "base/clock.h"
#include "report/gpu_report.h"

#include <inttypes.h>
#include <math.h>

enum { SHOWN_KERNELS = 15 };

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
        words_format(arena, &figures, "%.0f J", card->joules);
    page_line(page, "  %s at %s: %s", card->name, card->pci, words_join(arena, figures, ", "));
}

static void write_kernels(Page *page, const GpuTrace *trace)
{
    if (trace->kernels.count)
        page_line(page, "Kernels:");
    for (size_t i = 0; i < trace->kernels.count && i < SHOWN_KERNELS; i++) {
        const NamedCount *kernel = &trace->kernels.items[i];
        page_line(page, "  %9s %9" PRIu64 " x  %.100s",
                  kernel->timed ? fine_duration_text(page->arena, kernel->seconds) : "unknown",
                  kernel->count, kernel->name);
    }
    if (trace->kernels.count > SHOWN_KERNELS)
        page_line(page, "  and %zu more in report.json", trace->kernels.count - SHOWN_KERNELS);
}

static void write_trace(Page *page, const GpuFacts *facts, double wall)
{
    Arena *arena = page->arena;
    const GpuTrace *trace = facts->trace;
    write_kernels(page, trace);
    page_line(page, "Copied: %s to the device, %s to the host, %s within the device.",
              bytes_text(arena, (double)trace->copied_bytes[COPY_TO_DEVICE]),
              bytes_text(arena, (double)trace->copied_bytes[COPY_TO_HOST]),
              bytes_text(arena, (double)trace->copied_bytes[COPY_ON_DEVICE]));
    page_line(page, "Time budget:");
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
        page_line(page, "  %9s %5.1f %%  %s",
                  fine_duration_text(arena, facts->budget.seconds[part]),
                  100 * facts->budget.seconds[part] / wall, budget_names[part].label);
    page_line(page, "%s", budget_sentence(arena, &facts->budget, trace->busy_seconds));
    bool spins = trace->cpu_while_waiting > trace->waited_seconds / 2 && !trace->waits_block;
    if (trace->waited_seconds >= 0.001)
        page_line(page, "While waiting for %s, its threads used %s of CPU time%s.",
                  fine_duration_text(arena, trace->waited_seconds),
                  fine_duration_text(arena, trace->cpu_while_waiting),
                  spins && text_equal(trace->api, "cuda")
                      ? "; --gpu-wait block shows what sleeping would save"
                      : "");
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
    if (facts->trace && facts->trace->probes.count)
        write_trace(page, facts, report->observation->time.wall);
    if (facts->timeline)
        page_line(page, "Timeline, for ui.perfetto.dev: %s",
                  shown_path(page->arena, facts->timeline));
}
