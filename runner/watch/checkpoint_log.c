#include "watch/checkpoint_log.h"

#include <math.h>

void checkpoint_log_add(Arena *arena, CheckpointLog *log, ReportedCheckpoint checkpoint)
{
    checkpoint.number = ++log->count;
    if (log->listed.count == MOST_LISTED_CHECKPOINTS)
        log->listed.count--;
    *LIST_ADD(arena, &log->listed) = checkpoint;
    if (checkpoint.unknown_because)
        return;
    log->measured++;
    log->total_seconds += checkpoint.seconds;
    log->longest_seconds = fmax(log->longest_seconds, checkpoint.seconds);
    log->largest_bytes = fmax(log->largest_bytes, checkpoint.bytes);
}
