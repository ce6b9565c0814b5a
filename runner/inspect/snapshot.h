/* A look at every process and thread of a run. */
#pragma once

#include "inspect/stacks.h"

typedef struct {
    pid_t pid, parent;
    const char *name, *command;
    bool of_app; /* the app or one of its descendants */
    ThreadSnapshots threads;
} ProcessSnapshot;

typedef struct {
    LIST(ProcessSnapshot) processes; /* parents first */
    Words notes;
} Snapshot;

typedef struct {
    pid_t ancestor; /* of the whole run, and not itself looked at */
    pid_t app;      /* 0 if it is not running; the tool's stacks are taken then */
    bool may_disturb;
    const char *stack_helper; /* path of vgdb, or NULL */
} SnapshotRequest;

/* Takes about a third of a second. A process that cannot be read is passed over. */
Snapshot snapshot_take(Arena *arena, const SnapshotRequest *request);
