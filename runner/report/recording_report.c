#include "report/recording_report.h"

#include "base/escape.h"

static const RecordOutcome *outcome_of(const Report *report)
{
    const GpuFacts *gpu = report->observation ? report->observation->gpu : NULL;
    return gpu ? gpu->recording : NULL;
}

static uint64_t launch_count(const RecordOutcome *outcome)
{
    return outcome->first_launch ? outcome->last_launch - outcome->first_launch + 1 : 0;
}

static const char *launches_text(Arena *arena, const RecordOutcome *outcome)
{
    uint64_t count = launch_count(outcome);
    if (!count || !outcome->is_window)
        return text_format(arena, "%s launch%s", count_text(arena, count), count == 1 ? "" : "es");
    return text_format(arena, "launches %s to %s", count_text(arena, outcome->first_launch),
                       count_text(arena, outcome->last_launch));
}

static Words sentences_of(Arena *arena, const RecordOutcome *outcome, const char *path)
{
    if (!outcome->path)
        return WORDS(arena, text_format(arena, "Nothing was recorded: %s.", outcome->reason));
    Words sentences = {0};
    words_format(arena, &sentences, "Recording: %s (%s, %s)", path, launches_text(arena, outcome),
                 bytes_text(arena, (double)outcome->stored_bytes));
    if (outcome->reason)
        words_format(arena, &sentences, "  It ends before the run did: %s.", outcome->reason);
    if (outcome->unsupported.count)
        words_format(arena, &sentences, "  It is incomplete. It lacks: %s.",
                     words_join(arena, outcome->unsupported, "; "));
    words_format(arena, &sentences, "  To play it: boinc-replay play %s", shell_quote(arena, path));
    return sentences;
}

static json_t *launch_json(uint64_t launch)
{
    return launch ? json_integer((json_int_t)launch) : json_null();
}

json_t *recording_json(Arena *arena, const Report *report)
{
    const RecordOutcome *outcome = outcome_of(report);
    if (!outcome)
        return json_null();
    return json_pack(
        "{s:o s:I s:o s:o s:I s:I s:b s:o s:b s:b s:o s:o}", "path", json_text(outcome->path),
        "launches", (json_int_t)launch_count(outcome), "first_launch",
        launch_json(outcome->first_launch), "last_launch", launch_json(outcome->last_launch),
        "read_backs", (json_int_t)outcome->read_backs, "bytes", (json_int_t)outcome->stored_bytes,
        "complete", outcome->path && !outcome->unsupported.count && !outcome->is_cut_short,
        "unsupported", json_words(outcome->unsupported), "window", outcome->is_window,
        "reached_limit", outcome->reached_limit, "reason", json_text(outcome->reason), "text",
        json_words(sentences_of(arena, outcome, outcome->path)));
}

void write_recording(Page *page, const Report *report)
{
    const RecordOutcome *outcome = outcome_of(report);
    if (!outcome)
        return;
    const char *path = outcome->path ? shown_path(page->arena, outcome->path) : NULL;
    FOR_EACH (sentence, sentences_of(page->arena, outcome, path))
        page_line(page, "%s", *sentence);
}
