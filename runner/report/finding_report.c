#include "report/finding_report.h"

#include "base/escape.h"
#include "base/json.h"

static json_t *command_json(Words command)
{
    return command.count ? json_words(command) : json_null();
}

static json_t *failure_json(const Trials *trials)
{
    const TrialResult *failure = &trials->failure;
    if (!trials->has_failure)
        return json_null();
    return json_pack("{s:s s:o s:o s:o}", "cause", cause_word(failure->cause), "phase",
                     json_text(*failure->phase ? failure->phase : NULL), "module",
                     json_text(*failure->module ? failure->module : NULL), "summary",
                     json_text(failure->summary));
}

const char *finding_json(Arena *arena, const Finding *finding, const Trials *trials)
{
    AUTO_JSON json_t *object =
        json_pack("{s:i s:o s:I s:o s:o s:o s:o s:o s:o s:o s:o}", "format", 1, "culprit",
                  json_words(finding->culprit), "trials", (json_int_t)trials->done.count, "summary",
                  json_text(finding->reason), "failure", failure_json(trials), "injected",
                  json_words(finding->injected), "failing_command", command_json(finding->failing),
                  "working_command", command_json(finding->working), "working_ran_to_end",
                  finding->working.count ? json_boolean(finding->working_ran_to_end) : json_null(),
                  "notes", json_words(finding->notes), "directory", json_text(trials->directory));
    return json_render(arena, object);
}

static void add_command(Arena *arena, Words *lines, const char *heading, Words command)
{
    if (!command.count)
        return;
    words_add(arena, lines, heading);
    words_format(arena, lines, "  boinc-replay %s", shell_command(arena, command));
}

const char *finding_text(Arena *arena, const Finding *finding, const Trials *trials)
{
    Words lines = {0};
    size_t count = trials->done.count;
    if (trials->has_failure)
        words_format(arena, &lines, "The failure: %s", trials->failure.summary);
    if (finding->culprit.count)
        words_format(arena, &lines, "CULPRIT after %zu trial%s: %s", count, plural(count),
                     words_join(arena, finding->culprit, " with "));
    else
        words_format(arena, &lines, "NO CULPRIT after %zu trial%s.", count, plural(count));
    words_add(arena, &lines, finding->reason);
    add_command(arena, &lines, "Smallest failing command:", finding->failing);
    add_command(arena, &lines, "It also fails without the tool, given what the tool injects:",
                finding->failing_without_tool);
    add_command(
        arena, &lines,
        finding->working_ran_to_end
            ? "Fullest working command (run to its end):"
            : "Fullest working command (run only until it was past the failure, not to its end):",
        finding->working);
    words_extend(arena, &lines, finding->notes);
    words_format(arena, &lines, "Trials: %s", trials->directory);
    FOR_EACH (line, lines)
        *line = printable(arena, *line);
    return text_format(arena, "%s\n", words_join(arena, lines, "\n"));
}
