#include "report/comparison_report.h"
#include "report/gpu_report.h"
#include "report/report.h"

#include <ctype.h>
#include <string.h>

enum { SHOWN_FRAMES = 12, SHOWN_SHARES = 8 };

static void write_checks(Page *page, const Verdict *verdict)
{
    static const struct {
        const char *word, *code;
    } marks[] = {[CHECK_FAILED] = {"  FAILED  ", "31"},
                 [CHECK_PASSED] = {"  ok      ", "32"},
                 [CHECK_UNKNOWN] = {"  unknown ", "33"}};
    FOR_EACH (check, verdict->checks) {
        page_coloured(page, marks[check->result].code, marks[check->result].word);
        page_line(page, "%-15s %s", check->name, check->detail);
    }
    FOR_EACH (warning, verdict->warnings) {
        page_coloured(page, "33", "  warning ");
        page_line(page, "%s", *warning);
    }
}

static void write_stack(Page *page, const Diagnosis *diagnosis)
{
    const ThreadSnapshot *thread = diagnosis->thread;
    if (!thread || !thread->frames.count)
        return;
    page_line(page, "Thread %d of %s (all threads are in report.json):", thread->tid,
              diagnosis->process->name);
    for (size_t i = 0; i < thread->frames.count && i < SHOWN_FRAMES; i++) {
        const Frame *frame = &thread->frames.items[i];
        page_line(page, "  %c %s+0x%llx%s%s", frame == diagnosis->blamed ? '>' : ' ', frame->module,
                  (unsigned long long)frame->offset, frame->function ? "  " : "",
                  frame->function ? frame->function : "");
    }
}

static void write_shares(Page *page, const char *heading, CpuShares shares)
{
    if (shares.count)
        page_line(page, "%s", heading);
    for (size_t i = 0; i < shares.count && i < SHOWN_SHARES; i++) {
        const CpuShare *share = &shares.items[i];
        page_line(page, "  %5.1f %%  %s%s%s", 100 * share->share, share->name,
                  share->module ? "  in " : "", share->module ? share->module : "");
    }
}

static void write_cpu_profile(Page *page, const Observation *observation)
{
    const CpuProfile *profile = observation->use.cpu_profile;
    page_line(page, "CPU time: %.2f s user, %.2f s system; %llu samples of the app's user time.",
              observation->use.user_seconds, observation->use.system_seconds,
              (unsigned long long)profile->samples);
    write_shares(page, "By module:", profile->modules);
    write_shares(page, "By function:", profile->functions);
    if (profile->busy_wait_in)
        page_line(page, "Most of this is %s busy-waiting for the GPU, not work.",
                  profile->busy_wait_in);
    write_shares(page, "Other processes that were busy meanwhile, in % of one core:",
                 profile->other_processes);
}

static void write_verdict(Page *page, const Verdict *verdict)
{
    static const char *const codes[] = {"1;32", "1;31", "1;35", "1;33"};
    VerdictKind kind = cause_verdict(verdict->cause);
    /* The summary of a hang already opens with "Hang" or "Time-out", which then serves as the
     * verdict. */
    const char *opening = kind == VERDICT_HANG ? text_slice(page->arena, verdict->summary,
                                                            strcspn(verdict->summary, " "))
                                               : verdict_word(kind);
    char *word = text_copy(page->arena, opening);
    for (char *at = word; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    page_coloured(page, codes[kind], word);
    if (kind == VERDICT_HANG)
        page_line(page, "%s", verdict->summary + strlen(word));
    else if (verdict->cause == CAUSE_OK)
        page_line(page, ": %s", verdict->summary);
    else
        page_line(page, " (%s): %s", cause_word(verdict->cause), verdict->summary);
}

const char *report_text(Arena *arena, const Report *report, const char *next_command, bool colour)
{
    Page page = {.arena = arena, .colour = colour};
    const Observation *observation = report->observation;
    const Diagnosis *diagnosis = observation ? last_start(observation)->limit.diagnosis : NULL;
    write_checks(&page, report->verdict);
    write_differences(&page, report->verdict->comparisons);
    if (observation && observation->use.cpu_profile)
        write_cpu_profile(&page, observation);
    write_gpu(&page, report);
    if (diagnosis)
        write_stack(&page, diagnosis);
    if (report->run_directory)
        page_line(&page, "Run directory: %s", shown_path(arena, report->run_directory));
    FOR_EACH (path, report->verdict->tool_reports)
        page_line(&page, "Tool report: %s", shown_path(arena, *path));
    write_verdict(&page, report->verdict);
    if (diagnosis)
        page_line(&page, "%s.", diagnosis_sentence(arena, diagnosis));
    if (report->trace_command)
        page_line(&page, "To see its kernels: %s", report->trace_command);
    if (report->verdict->next_step)
        next_command = report->verdict->next_step;
    if (next_command)
        page_line(&page, "Next: %s", next_command);
    return buffer_text(&page.text);
}
