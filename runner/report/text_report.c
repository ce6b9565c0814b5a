#include "base/escape.h"
#include "base/path.h"
#include "report/checkpoint_report.h"
#include "report/comparison_report.h"
#include "report/gpu_report.h"
#include "report/play_report.h"
#include "report/recording_report.h"
#include "report/report.h"
#include "report/service_report.h"
#include "report/sporadic_report.h"
#include "tool/viewers.h"

#include <ctype.h>
#include <math.h>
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
        if (check->is_consequence)
            continue;
        page_coloured(page, marks[check->result].code, marks[check->result].word);
        page_line(page, "%-15s %s", check->name, check->detail);
    }
}

/* A second failure that does not follow from the first is worth reading without --verbose too. */
static void write_other_failures(Page *page, const Verdict *verdict)
{
    FOR_EACH (check, verdict->checks)
        if (check->result == CHECK_FAILED && !check->is_consequence &&
            cause_verdict(verdict->cause) == VERDICT_FAIL &&
            !strcasestr(verdict->summary, check->detail) && check->cause >= verdict->cause &&
            check->cause > CAUSE_NO_FINISH_FILE)
            page_line(page, "Also, %s.", check->detail);
}

static void write_disturbances(Page *page, const Verdict *verdict)
{
    FOR_EACH (check, verdict->checks)
        if (starts_with(check->name, DISTURBANCE_CHECK) && check->result != CHECK_FAILED &&
            !strstr(verdict->summary, check->detail))
            page_line(page, "%s.", check->detail);
}

static void write_warnings(Page *page, const char *mark, Words warnings)
{
    FOR_EACH (warning, warnings) {
        page_coloured(page, "33", mark);
        page_line(page, "%s", *warning);
    }
}

static void write_stack(Page *page, const Diagnosis *diagnosis, const ThreadSnapshot *thread,
                        const Frame *blamed)
{
    if (!thread || !thread->frames.count)
        return;
    page_line(page, "Thread %d of %s (all threads are in report.json):", thread->tid,
              diagnosis->process->name);
    for (size_t i = 0; i < thread->frames.count && i < SHOWN_FRAMES; i++) {
        const Frame *frame = &thread->frames.items[i];
        page_line(page, "  %c %s+0x%llx%s%s%s%s", frame == blamed ? '>' : ' ', frame->module,
                  (unsigned long long)frame->offset, frame->function ? "  " : "",
                  frame->function ? frame->function : "", frame->source ? "  " : "",
                  frame->source ? frame->source : "");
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
    if (isnan(observation->use.user_seconds)) {
        page_line(page, "CPU time: unknown.");
        return;
    }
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
    /* The summary of a hang usually opens with "Hang" or "Time-out", which then serves as the
     * verdict. */
    const char *opening = verdict->cause == CAUSE_TIMEOUT ? "time-out" : verdict_word(kind);
    char *word = text_copy(page->arena, opening);
    for (char *at = word; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    page_coloured(page, codes[kind], word);
    if (kind == VERDICT_HANG && !strncasecmp(verdict->summary, word, strlen(word)))
        page_line(page, "%s", verdict->summary + strlen(word));
    else if (verdict->cause == CAUSE_OK || kind == VERDICT_HANG)
        page_line(page, ": %s", verdict->summary);
    else
        page_line(page, " (%s): %s", cause_word(verdict->cause), verdict->summary);
}

static const char *unused_report_name(Arena *arena)
{
    const char *name = "bug-report.tar.gz";
    for (int number = 2; path_exists(name); number++)
        name = text_format(arena, "bug-report-%d.tar.gz", number);
    return name;
}

static void write_next_steps(Page *page, const Report *report, const char *bisect_command)
{
    Arena *arena = page->arena;
    VerdictKind kind = cause_verdict(report->verdict->cause);
    const char *run = report->run_directory ? shown_path(arena, report->run_directory) : NULL;
    const char *step = next_step_text(arena, report->verdict, run);
    if (step)
        page_line(page, "Next: %s", step);
    if (bisect_command)
        page_line(page, "%s %s", step ? "To find the option at fault:" : "Next:", bisect_command);
    if (report->trace_command)
        page_line(page, "To see its kernels: %s", report->trace_command);
    bool is_reported = report->recurrence && report->recurrence->kind == FAILURE_SAME;
    /* The bug report of a play is its recording. */
    bool is_play = report->observation && report->observation->later.play;
    if (run && !is_reported && !is_play && (kind == VERDICT_FAIL || kind == VERDICT_HANG))
        page_line(page, "%s boinc-replay capture --wu %s --out %s",
                  step || bisect_command ? "To make a bug report:" : "Next: Make a bug report:",
                  shell_quote(arena, run), unused_report_name(arena));
}

const char *report_text(Arena *arena, const Report *report, TextOptions options)
{
    Page page = {.arena = arena, .colour = options.colour};
    const Verdict *verdict = report->verdict;
    const Observation *observation = report->observation;
    const Diagnosis *stuck = verdict->stuck;
    write_verdict(&page, verdict);
    if (stuck)
        page_line(&page, "%s.", diagnosis_sentence(arena, stuck));
    write_next_steps(&page, report, options.bisect_command);
    write_recurrence(&page, report->recurrence);
    if (!options.verbose)
        write_disturbances(&page, verdict);
    (options.verbose ? write_checks : write_other_failures)(&page, verdict);
    write_warnings(&page, "  warning ", verdict->warnings);
    if (options.verbose)
        write_warnings(&page, "  note    ", verdict->notes);
    write_differences(&page, verdict->comparisons);
    if (observation && observation->use.cpu_profile)
        write_cpu_profile(&page, observation);
    write_sporadic(&page, observation, options.verbose);
    write_checkpoints(&page, observation, options.verbose);
    write_gpu(&page, report);
    if (stuck)
        write_stack(&page, stuck, stuck->thread, stuck->blamed);
    if (stuck && stuck->other != stuck->thread)
        write_stack(&page, stuck, stuck->other, stuck->other_blamed);
    FOR_EACH (path, verdict->tool_reports)
        page_line(&page, "Tool report: %s", shown_path(arena, *path));
    FOR_EACH (line, how_to_open_reports(arena, report->tool))
        page_line(&page, "%s", *line);
    write_service(&page, report->service, options.verbose);
    write_recording(&page, report);
    write_window_cache(&page, report);
    if (report->run_directory)
        page_line(&page, "Run directory: %s", shown_path(arena, report->run_directory));
    return buffer_text(&page.text);
}
