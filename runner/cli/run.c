#include "base/escape.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/output.h"
#include "process/terminal.h"
#include "replay/recurrence.h"
#include "replay/run_conditions.h"

#include <string.h>

/* A bug report's options are spelled out, so that bisect can leave them out one by one. */
static const char *bisect_suggestion(Arena *arena, const TaskRequest *request,
                                     const ReplayOptions *options, const Report *report)
{
    VerdictKind kind = cause_verdict(report->verdict->cause);
    bool has_suspects = options->tool.count || options->variables.count ||
                        request->extra_args.count || request->resume || options->service.unit;
    /* A debugger was asked where the app crashes, and is no suspect. */
    bool was_debugged = report->verdict->crash && report->tool && report->tool->known &&
                        report->tool->known->batch_flags;
    if (!has_suspects || was_debugged || (kind != VERDICT_HANG && kind != VERDICT_FAIL))
        return NULL;
    return text_format(arena, "boinc-replay bisect %s",
                       shell_command(arena, replay_words(arena, options, options->tool)));
}

int run_command(Arena *arena, const Options *options)
{
    Error error;
    SCOPED_SELECTION(selection);
    TaskRequest request = options->task;
    ReplayOptions replay_options = options->replay;
    const Reproduction *reproduction;
    if (!select_for_replay(arena, &request, &replay_options, &selection, &reproduction, &error))
        return print_failure(arena, options, &error);
    if (reproduction && reproduction->applied.count)
        print_note("Replaying a bug report with its options: %s",
                   shell_command(arena, reproduction->applied));
    LiveLine line;
    replay_options.has_terminal = terminal_is_ours();
    replay_options.callbacks = live_line_begin(&line);
    Report report = replay(arena, &selection.task, &replay_options);
    live_line_clear(&line);
    compare_with_bug_report(arena, reproduction, &replay_options, true, &report);
    int status = print_report(arena, options, &report,
                              bisect_suggestion(arena, &request, &replay_options, &report));
    /* This comes last, so that the verdict does not wait for a slow driver. */
    run_conditions_add_drivers(&replay_options, &report);
    return status;
}
