#include "report/play_report.h"

#include "player/outcome.h"

static json_t *launch_json(uint64_t launch)
{
    return launch ? json_integer((json_int_t)launch) : json_null();
}

static json_t *known_outcome_json(const PlayOutcome *outcome)
{
    return outcome ? outcome_json(outcome) : json_null();
}

json_t *play_json(const Report *report)
{
    const PlayFindings *play = report->observation ? report->observation->later.play : NULL;
    if (!play)
        return NULL;
    const RecordingFacts *recording = play->recording;
    return json_pack(
        "{s:o s:o s:o s:o s:o s:o s:o s:o s:o}", "recording", json_text(recording->path),
        "checksums", json_text(play->checksums_path), "first_launch",
        launch_json(play->first_launch ? play->first_launch : recording->first_launch),
        "last_launch", launch_json(play->first_launch ? play->last_launch : recording->last_launch),
        "outcome", known_outcome_json(play->outcome), "first_play",
        known_outcome_json(play->first_play), "stopped", json_text(play->place), "launch",
        play->launch ? json_pack("{s:I s:o}", "index", (json_int_t)play->launch, "kernel",
                                 json_text(play->kernel))
                     : json_null(),
        "cache",
        play->cached_window ? json_pack("{s:o s:b}", "path", json_text(play->cached_window), "used",
                                        play->is_from_cache)
                            : json_null());
}

void write_window_cache(Page *page, const Report *report)
{
    const PlayFindings *play = report->observation ? report->observation->later.play : NULL;
    if (play && play->cached_window)
        page_line(page, "First play: %s %s",
                  play->is_from_cache ? "taken from the cache," : "kept for next time in",
                  play->cached_window);
}
