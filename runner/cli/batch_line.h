/* A batch's progress: a line for each run as it ends, and on a terminal a live count below them. */
#pragma once

#include "batch/scheduler.h"
#include "cli/live_line.h"

typedef struct {
    LiveLine line;
    size_t total, done, done_before;
    double began_at;
    bool named_job;
} BatchLine;

BatchStatusCallbacks batch_line_begin(BatchLine *line, const Batch *batch);
void batch_line_show_queue(void *context, const char *job, size_t pending, size_t running);
void batch_line_clear(BatchLine *line);
