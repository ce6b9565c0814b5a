#include "cli/experiment_line.h"

#include "base/clock.h"
#include "cli/output.h"

/* A note follows each trial, so the line starts afresh here, without the last trial's estimate. */
static void on_note(void *line, const char *text)
{
    live_line_clear(line);
    print_note("%s", text);
    live_line_begin(line);
}

static void on_status(void *context, const char *text)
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
    return (ProgressCallbacks){on_note, on_status, live_line_begin(line)};
}
