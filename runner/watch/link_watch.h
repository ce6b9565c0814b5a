/* Sees which link files are opened, and which of the files that they point to. A program that knows
 * nothing of BOINC opens only the link file, and takes its text for the data. */
#pragma once

#include "slot/slot.h"
#include "watch/observation.h"

typedef struct {
    int number; /* This is inotify's watch descriptor. */
    const char *name;
    bool is_link;
} WatchedFile;

typedef struct {
    int inotify; /* It is -1 if nothing is watched. */
    LIST(WatchedFile) files;
} LinkWatch;

#define NO_LINK_WATCH ((LinkWatch){.inotify = -1})

LinkWatch link_watch_begin(Arena *arena, const Slot *slot);
/* Adds what was opened to `opened`. A second call does nothing. */
void link_watch_end(Arena *arena, LinkWatch *watch, OpenedLinks *opened);
