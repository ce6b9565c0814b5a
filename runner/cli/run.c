#include "base/escape.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/output.h"
#include "process/terminal.h"
#include "replay/select.h"

#include <string.h>

Report replay_as_asked(Arena *arena, const Options *options)
{
    Error error;
    SCOPED_SELECTION(selection);
    if (!select_task(arena, &options->task, &selection, &error))
        return report_of_error(arena, NULL, &error);
    /* The report points at the task, so the task must outlive the selection. */
    const Task *task = ARENA_COPY(arena, selection.task);
    CLEANUP(live_line_clear) LiveLine line;
    ReplayOptions replay_options = options->replay;
    replay_options.callbacks = live_line_begin(&line);
    return replay(arena, task, &replay_options);
}

static const char *bisect_suggestion(Arena *arena, const Options *options, const Report *report)
{
    const ReplayOptions *replay = &options->replay;
    VerdictKind kind = cause_verdict(report->verdict->cause);
    bool has_suspects =
        replay->tool.count || replay->variables.count || options->task.extra_args.count;
    if (!has_suspects || (kind != VERDICT_HANG && kind != VERDICT_FAIL))
        return NULL;
    Words words = words_copy(arena, replay->task_words);
    words_extend(arena, &words, replay->run_words);
    if (replay->tool.count)
        words_add(arena, &words, "--");
    words_extend(arena, &words, replay->tool);
    return text_format(arena, "boinc-replay bisect %s", shell_command(arena, words));
}

int run_command(Arena *arena, const Options *options)
{
    Options interactive = *options;
    interactive.replay.has_terminal = terminal_is_ours();
    Report report = replay_as_asked(arena, &interactive);
    return print_report(arena, options, &report, bisect_suggestion(arena, options, &report));
}
