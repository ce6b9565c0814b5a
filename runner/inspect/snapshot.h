/* Records the state and the stack of every process and thread of a run. */
#pragma once

#include "inspect/stacks.h"

typedef struct {
    pid_t pid, parent;
    const char *name, *command;
    bool of_app; /* It is the app or one of its descendants. */
    ThreadSnapshots threads;
} ProcessSnapshot;

typedef struct {
    LIST(ProcessSnapshot) processes; /* Parents come first. */
    Words notes;
} RunSnapshot;

typedef struct {
    pid_t ancestor;    /* The run is all that is below this process. */
    pid_t app;         /* It is 0 if the app is not running. The tool's stacks are taken then. */
    bool has_ancestor; /* The ancestor is itself a part of the run. */
    bool may_disturb;
    const char *stack_helper; /* It is the path of vgdb, or NULL. */
} SnapshotRequest;

/* This takes about a third of a second. A process that cannot be read is passed over. */
RunSnapshot run_snapshot_take(Arena *arena, const SnapshotRequest *request);
