#include "base/escape.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/output.h"
#include "process/terminal.h"
#include "replay/select.h"

#include <string.h>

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
    Error error;
    SCOPED_SELECTION(selection);
    if (!select_task(arena, &options->task, &selection, &error))
        return print_failure(arena, options, &error);
    LiveLine line;
    ReplayOptions replay_options = options->replay;
    replay_options.has_terminal = terminal_is_ours();
    replay_options.callbacks = live_line_begin(&line);
    Report report = replay(arena, &selection.task, &replay_options);
    live_line_clear(&line);
    return print_report(arena, options, &report, bisect_suggestion(arena, options, &report));
}
