/* Keeps a line on the terminal that shows progress, the elapsed time and the time left. */
#pragma once

#include "experiment/experiment.h"

typedef struct {
    bool enabled, shown;
    double drawn_at;
    /* The estimate starts from these, so that the app's start-up time does not go into it. */
    double first_fraction, first_fraction_at;
} LiveLine;

/* Without a terminal, only notices are printed. */
StatusCallbacks live_line_begin(LiveLine *line);
/* An experiment prints its notes above the line. Clear `line` before printing anything else. */
ProgressCallbacks experiment_line_begin(LiveLine *line);
void live_line_clear(LiveLine *line);
