/* The line on a terminal that shows progress, elapsed time and an estimate. */
#pragma once

#include "watch/watch.h"

typedef struct {
    bool enabled, shown;
    double drawn_at;
    double first_fraction, first_fraction_at; /* set-up time must not go into the estimate */
} LiveLine;

/* Off a terminal, only notices are printed. */
StatusCallbacks live_line_begin(LiveLine *line);
void live_line_draw(LiveLine *line, const char *text);
void live_line_clear(LiveLine *line);
