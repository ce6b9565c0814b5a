/* Watches the app's files from outside, in order to describe each checkpoint that it reports.
 *
 * inotify's events bear no time, so a thread waits for them and reads the clock. It also looks
 * whether a status is waiting, since we read one up to a second after it was sent, and the next
 * checkpoint may have been written by then. Each function accepts NULL for the watch. */
#pragma once

#include "tool/plan.h"
#include "watch/observation.h"

typedef struct CheckpointWatch CheckpointWatch;

/* Gives NULL for an app that cannot report checkpoints. `tool` may be NULL. */
CheckpointWatch *checkpoint_watch_new(Arena *arena, const Connection *connection,
                                      const ToolPlan *tool, bool watches_files,
                                      Observation *observation);
/* Call the first before each attempt to read a status, and the second if there was one. */
void checkpoint_watch_look(CheckpointWatch *watch);
void checkpoint_watch_take_status(CheckpointWatch *watch, const AppStatus *status,
                                  bool has_checkpointed);
/* Stops watching files. What was seen still serves for the app's last status. */
void checkpoint_watch_stop(CheckpointWatch *watch);
void checkpoint_watch_close(CheckpointWatch *watch);
