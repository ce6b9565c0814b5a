/* Goes through a recording's entries, and knows its objects at each of them. */
#pragma once

#include "recording/state.h"

typedef struct {
    Cursor *cursor;
    RecordingState *state; /* It holds what all entries before `entry` have done. */
    const Entry *entry;
    bool has_failed;
    Error error;
} Walk;

Walk walk_begin(Arena *arena, const Recording *recording);
/* Gives NULL at the end, and also if the recording's data cannot be read. */
const Entry *walk_next(Walk *walk);
/* Goes on to that entry, which must not have been passed. */
const Entry *walk_to(Walk *walk, EntryNumber number);
/* Fails if the walk ended because the data could not be read. */
bool walk_check(const Walk *walk, Error *error);

/* Tells whether a command may do so. What a recording says that a buffer holds is no command. */
bool changes_buffers(const Entry *entry);
/* Gives the kernel's name if the present entry is a launch, and otherwise NULL. */
const char *walk_kernel(const Walk *walk);
/* Gives the same name as its author wrote it. Two kernels may have one title. */
const char *walk_kernel_title(const Walk *walk);
/* Gives words such as "launch 4,211 (kernel fft_pass)" or "a copy after launch 12". */
const char *walk_call_text(Arena *arena, const Walk *walk);
/* Does the same for any entry, which takes a walk of its own. */
const char *entry_text(Arena *arena, const Recording *recording, EntryNumber number);
