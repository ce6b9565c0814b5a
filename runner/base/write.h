/* This is the only code that creates, changes, moves or removes files, and scripts/lint checks
 * that.
 *
 * Each function opens the folders of its path one by one, refuses any that is a symbolic link, and
 * then works relative to the last one. So a link that an app or another user has left in a run
 * directory cannot redirect a write. A path that the user typed may hold links of their own, and
 * must first go through base/destination.h. */
#pragma once

#include "base/error.h"

#include <stdio.h>
#include <sys/types.h>
#include <time.h>

/* Works as open(2), but only for a regular file. Returns -1 on failure. */
int file_open(const char *path, int flags, mode_t mode, Error *error);
/* Opens a file for writing that must not exist yet. */
int file_create(const char *path, mode_t mode, Error *error);
FILE *file_create_stream(const char *path, mode_t mode, Error *error);
bool write_all(int descriptor, const void *bytes, size_t length);
void file_set_time(const char *path, struct timespec time);

/* An Output is written under a temporary name and renamed when it is complete, so that a reader
 * sees either the old file or the whole new one. */
typedef struct {
    FILE *file;
    const char *path;
    const char *partial; /* This temporary name is NULL for a pipe or a device. */
    int folder;          /* The folder stays open for as long as `partial` is set. */
} Output;

/* An output that is not committed is removed at the end of its scope. */
#define SCOPED_OUTPUT(name) CLEANUP(output_abandon) Output name = {0}
bool output_replace(Arena *arena, const char *path, mode_t mode, Output *output, Error *error);
bool output_commit(Output *output, Error *error);
void output_abandon(Output *output);
/* Replaces `path` in the same way, with a text that is already complete. */
bool file_write(const char *path, const char *text, mode_t mode, Error *error);

/* Fails with errno EEXIST if the directory exists already. */
bool make_new_directory(const char *path, mode_t mode, Error *error);
/* A mode other than 0777 is set whatever the umask, as the client does. */
bool make_directories(const char *path, mode_t mode, Error *error);
bool make_parent_directories(const char *path, mode_t mode, Error *error);

bool make_symbolic_link(const char *target, const char *path, Error *error);
bool make_hard_link(const char *from, const char *to);

typedef enum { MOVE_REPLACING, MOVE_TO_NEW_NAME, MOVE_EXCHANGING } Move;
/* Some file systems, such as NFS, cannot exchange. */
bool move_path(const char *from, const char *to, Move how, Error *error);

/* Each of these removes a link itself, and never what it points to. */
void remove_file(const char *path);
bool remove_empty_directory(const char *path);
void remove_tree(const char *path);

/* Waits until the file, or every file in the folder, is on the disk. */
bool sync_tree(const char *path, Error *error);
