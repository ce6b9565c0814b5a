#include "cli/live_line.h"

#include "base/clock.h"
#include "cli/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LINE_COLUMNS = 64 };

static const char *fraction_text(Arena *arena, LiveLine *line, const Observation *observation)
{
    double fraction = observation->work.fraction_done, now = observation->time.active;
    if (fraction <= 0)
        return "";
    if (line->first_fraction <= 0) {
        line->first_fraction = fraction;
        line->first_fraction_at = now;
    }
    const char *text = text_format(arena, ", %.1f %%", 100 * fraction);
    if (fraction <= line->first_fraction || fraction >= 1)
        return text;
    double left =
        (1 - fraction) * (now - line->first_fraction_at) / (fraction - line->first_fraction);
    return text_format(arena, "%s, about %s left", text, duration_text(arena, left));
}

/* The line is padded with spaces and ends in a carriage return, so it needs no escape sequence. */
static void live_line_draw(LiveLine *line, const char *text)
{
    fprintf(stderr, "\r%-*.*s\r", LINE_COLUMNS, LINE_COLUMNS, text);
    line->shown = *text;
}

static void on_status(void *context, Phase phase, const Observation *observation)
{
    static const char *const doing[] = {"starting the tool", "starting the app", "running",
                                        "finishing", "waiting for the tool"};
    LiveLine *line = context;
    if (!line->enabled || observation->time.wall - line->drawn_at < 0.4)
        return;
    SCOPED_ARENA(scratch);
    line->drawn_at = observation->time.wall;
    live_line_draw(line, text_format(&scratch, "%s: %s%s", doing[phase],
                                     duration_text(&scratch, observation->time.wall),
                                     fraction_text(&scratch, line, observation)));
}

static void on_notice(void *context, const char *text)
{
    live_line_clear(context);
    print_note("boinc-replay: %s", text);
}

StatusCallbacks live_line_begin(LiveLine *line)
{
    *line = (LiveLine){.enabled = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb")};
    return (StatusCallbacks){on_status, on_notice, .context = line};
}

void live_line_clear(LiveLine *line)
{
    if (line->shown)
        live_line_draw(line, "");
}

/* A note follows each trial, so the line starts afresh here, without the last trial's estimate. */
static void on_note(void *line, const char *text)
{
    live_line_clear(line);
    print_note("%s", text);
    live_line_begin(line);
}

static void on_experiment_status(void *context, const char *text)
{
    LiveLine *line = context;
    double now = monotonic_seconds();
    if (!line->enabled || (line->shown && now - line->drawn_at < 0.4))
        return;
    line->drawn_at = now;
    live_line_draw(line, text);
}

ProgressCallbacks experiment_line_begin(LiveLine *line)
{
    return (ProgressCallbacks){on_note, on_experiment_status, live_line_begin(line)};
}
