/* Prints an experiment's progress: its notes, and on a terminal a live line below them. */
#pragma once

#include "cli/live_line.h"
#include "experiment/experiment.h"

/* The caller must clear `line` before it prints anything else. */
ProgressCallbacks experiment_line_begin(LiveLine *line);
