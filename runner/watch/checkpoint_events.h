/* Turns inotify's events for the slot and the project directory into the writes of each file. */
#pragma once

#include "slot/slot.h"
#include "tool/plan.h"
#include "watch/checkpoint_writes.h"

typedef struct {
    int number;       /* This is inotify's. */
    const char *name; /* It is relative to the slot, and is empty or ends in a slash. */
} WatchedFolder;

typedef struct {
    const Slot *slot;
    const ToolPlan *tool;
    int inotify;
    Arena arena;
    LIST(WatchedFolder) folders;
    bool misses_folders; /* Some could not be watched, so a list of files might be incomplete. */
    unsigned lost_until; /* Events were lost that may belong to the statuses up to this one. */
    SlotWrites writes;
} FileEvents;

/* Gives false if the system has no inotify instance to spare. */
bool file_events_open(FileEvents *events);
/* Takes the events that have come, without waiting for any, and gives them all this moment. */
void file_events_read(FileEvents *events, WriteMoment now);
/* Gives the name by which the app knows a file of the project directory, or else `name` itself. */
const char *name_for_app(const FileEvents *events, const char *name);
void file_events_release(FileEvents *events);
