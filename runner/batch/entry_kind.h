/* Decides what a file or folder in a test set is, by its content first and then by its name. */
#pragma once

#include <stdbool.h>

typedef enum {
    ENTRY_WORK_UNIT,
    ENTRY_DAMAGED_WORK_UNIT, /* It was meant as a work unit, so the batch must fail on it. */
    ENTRY_FOLDER,            /* It may hold work units. */
    ENTRY_NO_WORK_UNIT,      /* It is plainly something else, and needs no warning. */
    ENTRY_UNKNOWN
} EntryKind;

/* `was_named` is set for a path that the user gave, which is never skipped. */
EntryKind entry_kind(const char *path, bool was_named);
