/* A snapshot is a copy of host memory that the app must not change for a while. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *address;
    size_t size;
    char *copy;        /* This is NULL if nothing is watched. */
    bool stays_mapped; /* Its owner may set this, which saves the comparison its system calls. */
} Snapshot;

/* The memory for all snapshots is limited, so this may cover only the start, or nothing. With
 * `is_readable`, the caller has just read the memory, which saves a system call. */
Snapshot snapshot_take(const void *address, size_t size, bool is_readable);
/* Gives the offset of the first byte that has changed, or that has been unmapped. */
bool snapshot_find_change(const Snapshot *snapshot, size_t *offset);
void snapshot_drop(Snapshot *snapshot);
bool ranges_overlap(const void *first, size_t first_size, const void *second, size_t second_size);
