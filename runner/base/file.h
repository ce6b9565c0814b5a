/* Reads files. Everything that changes one is in base/write.h. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

void close_descriptor(int *descriptor); /* It also sets the descriptor to -1. */
#define AUTO_CLOSE CLEANUP(close_descriptor)

/* A stamp tells whether a file has changed. It is all zero if there is no such regular file. */
typedef struct {
    uint64_t inode;
    int64_t size, modified_ns;
} FileStamp;

FileStamp file_stamp(const char *path);
bool same_stamp(FileStamp a, FileStamp b);

/* Opens a file for reading. Anything but a regular file fails, since a FIFO would block for
 * ever. */
int open_regular(const char *path);
/* Reads at most `limit` bytes from `offset`, and adds a NUL. An unreadable file reads as empty. */
Buffer file_part(Arena *arena, const char *path, off_t offset, size_t limit);
/* Does the same from the start of the file, and returns text. It works in /proc too. */
const char *file_head(Arena *arena, const char *path, size_t limit);
/* Returns the last line that is not blank, trimmed, or "". */
const char *file_last_line(Arena *arena, const char *path);
/* Gives the offset of the file's last `bytes` bytes, or 0 if it is no longer than that. */
off_t file_tail_offset(const char *path, off_t bytes);
/* Gives true if another process holds an fcntl lock on the file. */
bool file_is_locked(const char *path);
